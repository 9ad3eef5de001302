-- One row per course in an activity source that served only pruned courses.
-- Key: source, lms_course_id, rows_before.
CREATE TABLE pruned_lms_courses (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The source's id for it.
    rows_before BIGINT NOT NULL -- Unix seconds. Later rows are kept, since a course can be reset and used again.
);
