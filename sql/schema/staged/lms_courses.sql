-- One row per course in an activity source. A later read replaces an earlier one.
-- Key: source, lms_course_id.
CREATE TABLE staged.lms_courses (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    lms_course_id VARCHAR, -- The source's id for the course.
    code VARCHAR, -- The field that matching.course_field names, or else the short name.
    starts_at BIGINT, -- Unix seconds within day 0.
    ends_at BIGINT -- Unix seconds within the last day.
);
