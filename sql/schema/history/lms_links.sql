-- One row per course whose students do their work in another course.
-- Key: source, lms_course_id, child_course_id, read_after.
CREATE TABLE history.lms_links (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- Where the work is done.
    child_course_id VARCHAR NOT NULL, -- Where the students are enrolled.
    read_after BIGINT NOT NULL -- The read that first brought it, as in history.reads.
);
