-- One row per time that work was handed in.
-- Key: source, lms_course_id, assessment_id, lms_user_id, submitted_at, carried_over.
CREATE TABLE history.submissions (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- The piece of work.
    lms_user_id VARCHAR NOT NULL, -- The account.
    submitted_at BIGINT NOT NULL, -- Unix seconds.
    carried_over BOOLEAN, -- Credited from an earlier attempt at the module.
    read_after BIGINT NOT NULL -- The read that first brought it, as in history.reads.
);
