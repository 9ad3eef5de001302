-- One row per time that work was handed in. The earliest counts.
-- Key: source, lms_course_id, assessment_id, lms_user_id, submitted_at.
CREATE TABLE staged.submissions (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    lms_course_id VARCHAR, -- The source's id for the course.
    assessment_id VARCHAR, -- The piece of work.
    lms_user_id VARCHAR, -- The source's id for the account.
    submitted_at BIGINT, -- Unix seconds.
    carried_over BOOLEAN DEFAULT false -- Credited from an earlier attempt at the module.
);
