-- One row per weekly list and student chosen for it while a trial ran, whether listed or held out.
-- It is not published, since a list of the held-out would invite someone to contact them.
-- Key: trial_name, as_of, student_id.
CREATE TABLE trial_entries (
    trial_name VARCHAR NOT NULL, -- The trial.
    as_of DATE NOT NULL, -- The list's date.
    student_id VARCHAR NOT NULL, -- The student.
    rule VARCHAR NOT NULL, -- The rule that chose them.
    course_id VARCHAR NOT NULL, -- The course that they were chosen for.
    risk_score DOUBLE NOT NULL, -- Their risk in it.
    held_out BOOLEAN NOT NULL, -- Whether they were kept off the list.
    holdout_share DOUBLE NOT NULL -- The chance of that, as set on that date.
);
