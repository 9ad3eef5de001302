-- One row per course, student and attribute listed under [audit]. A later read replaces an earlier.
CREATE TABLE staged.attributes (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    course_id VARCHAR,
    student_id VARCHAR,
    attribute VARCHAR,
    value VARCHAR -- A group. Ages come in bands.
);
