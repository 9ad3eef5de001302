-- One row per student, course and attribute listed under [audit]. Never an input to a score.
-- Key: course_id, student_id, attribute.
CREATE TABLE protected_attributes (
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    attribute VARCHAR NOT NULL, -- age, gender, ethnicity, disability, deprivation or region.
    value VARCHAR NOT NULL -- The student's group.
);
