-- One row per course whose students do their work in another course (Moodle's meta links).
-- Key: source, lms_course_id, child_course_id.
CREATE TABLE staged.lms_links (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    lms_course_id VARCHAR, -- Where the work is done.
    child_course_id VARCHAR -- Where the students are enrolled.
);
