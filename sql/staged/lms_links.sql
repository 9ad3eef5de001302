-- One row per course whose students do their work in another course (Moodle's meta links).
CREATE TABLE staged.lms_links (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    lms_course_id VARCHAR, -- Where the work is done.
    child_course_id VARCHAR -- Where the students are enrolled.
);
