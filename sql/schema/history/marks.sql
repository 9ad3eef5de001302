-- One row per version of a mark for a piece of work.
-- Key: source, lms_course_id, assessment_id, lms_user_id, known_at, score, release_known.
CREATE TABLE history.marks (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- The piece of work.
    lms_user_id VARCHAR NOT NULL, -- The account.
    score DOUBLE, -- The share of full marks.
    release_known BOOLEAN NOT NULL, -- False if the source cannot tell whether the student can see the mark.
    known_at BIGINT NOT NULL, -- Unix seconds.
    read_after BIGINT NOT NULL -- The read that first brought it, as in history.reads.
);
