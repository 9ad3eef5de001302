-- One row per student, name and date of a value from a site's own table. Of two alike, the later row stands.
-- Key: source, course_id, student_id, name, date.
CREATE TABLE staged.student_values (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    course_id VARCHAR, -- The course. NULL for all of the student's courses.
    student_id VARCHAR, -- The student.
    name VARCHAR, -- What the value is, in lower case.
    date DATE, -- The day on which it became known.
    value DOUBLE, -- A number. Yes is 1, and no is 0.
    read_on DATE -- The day from which it counts if it corrects a stored value.
);
