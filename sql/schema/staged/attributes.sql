-- One row per course, student and attribute listed under [audit]. A later read replaces an earlier.
-- Key: source, course_id, student_id, attribute.
CREATE TABLE staged.attributes (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    course_id VARCHAR, -- The course.
    student_id VARCHAR, -- The student.
    attribute VARCHAR, -- age, gender, ethnicity, disability, deprivation, region, or a site's own.
    value VARCHAR -- A group. Ages come in bands.
);
