-- One row per version of the pass-or-fail model that has scored a student.
-- Key: model_version, as_of.
CREATE TABLE published.model_cards (
    model_version VARCHAR NOT NULL, -- A digest of its numbers, its training courses and its settings.
    as_of DATE NOT NULL, -- The day on which the last of its training results became known.
    progress DOUBLE NOT NULL, -- The point in a course for which it was trained, from 0 at the start to 1 at the end.
    training_courses VARCHAR[] NOT NULL, -- The finished courses that it learned from.
    students INTEGER NOT NULL, -- Enrolments in those courses that it learned from.
    failures INTEGER NOT NULL, -- How many of them ended without a pass.
    features VARCHAR[] NOT NULL, -- The features that varied in training.
    settings JSON NOT NULL, -- The settings under [risk].
    validation VARCHAR NOT NULL, -- How it was tested: out of time; cross-validated, which flatters; or untested, with too few results.
    method VARCHAR, -- The parts that count in p_fail, as in student_scores.
    calibration_slope DOUBLE NOT NULL, -- What that test multiplied its log-odds by.
    card VARCHAR NOT NULL -- Its purpose, training, accuracy and limits, in paragraphs parted by an empty line.
);
