-- One row per enrolment, name and day on which a value from a site's own table took effect.
-- It holds from then until the next such day.
-- Key: course_id, student_id, name, known_from.
CREATE TABLE student_values (
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    name VARCHAR NOT NULL, -- What the value is.
    known_from DATE NOT NULL, -- The day on which it became known, or day 0 if that is later.
    value DOUBLE NOT NULL -- The value.
);
