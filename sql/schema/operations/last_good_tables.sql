-- One row per table that a source gives whole, course and account: its rows at the last good read.
-- Key: source, table_name, lms_course_id, lms_user_id.
CREATE TABLE last_good_tables (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    table_name VARCHAR NOT NULL, -- The table, as the source calls it.
    lms_course_id VARCHAR, -- The source's id for the course. NULL for rows of no course.
    course_id VARCHAR, -- The offering that it served, unless that had ended.
    lms_user_id VARCHAR, -- The account. NULL for rows of none, and where course_id is NULL for a course.
    rows BIGINT NOT NULL -- How many rows.
);
