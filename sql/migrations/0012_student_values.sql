CREATE TABLE history.student_values (
    source VARCHAR, course_id VARCHAR, student_id VARCHAR, name VARCHAR, date DATE, value DOUBLE,
    known_on DATE, read_after BIGINT
);
CREATE TABLE student_values (course_id VARCHAR, student_id VARCHAR, name VARCHAR, known_from DATE, value DOUBLE);
