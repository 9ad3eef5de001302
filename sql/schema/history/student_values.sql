-- One row per version of a value from a site's own table.
-- Key: source, course_id, student_id, name, date, read_after.
CREATE TABLE history.student_values (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    course_id VARCHAR, -- The course, as the source spells it. NULL for all of the student's courses.
    student_id VARCHAR NOT NULL, -- The student, as the source spells them.
    name VARCHAR NOT NULL, -- What the value is.
    date DATE NOT NULL, -- The date that the source gives it.
    value DOUBLE NOT NULL, -- The value.
    known_on DATE NOT NULL, -- That date or, for a correction, the day before it was read.
    read_after BIGINT NOT NULL -- The read that brought it.
);
