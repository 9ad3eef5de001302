-- One row per student and assessment handed in.
-- Key: course_id, assessment_id, student_id.
CREATE TABLE submissions (
    course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- The piece of work.
    student_id VARCHAR NOT NULL, -- The student.
    submitted_on DATE NOT NULL, -- The day of the first submission, which is when it became known.
    carried_over BOOLEAN NOT NULL -- Whether it was credited from an earlier attempt at the module.
);
