-- One row per version of a deadline. All versions are kept.
CREATE TABLE staged.assessments (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    lms_course_id VARCHAR,
    assessment_id VARCHAR, -- Unique within the source.
    lms_user_id VARCHAR, -- NULL for the class's deadline; else an extension or override.
    kind VARCHAR, -- assignment, quiz or exam.
    due_at BIGINT, -- Unix seconds.
    weight DOUBLE, -- Percentage of the course's mark.
    known_at BIGINT -- Unix seconds. NULL if it was known before the course began.
);
