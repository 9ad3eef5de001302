CREATE TABLE history.titles (
    source VARCHAR, lms_course_id VARCHAR, course_id VARCHAR, assessment_id VARCHAR, title VARCHAR,
    read_after BIGINT, version INTEGER
);
