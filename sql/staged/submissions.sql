-- One row per time that work was handed in. The earliest counts.
CREATE TABLE staged.submissions (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    lms_course_id VARCHAR,
    assessment_id VARCHAR,
    lms_user_id VARCHAR,
    submitted_at BIGINT, -- Unix seconds.
    carried_over BOOLEAN DEFAULT false -- Credited from an earlier attempt at the module.
);
