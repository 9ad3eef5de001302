-- One row per pair of ids under which an enrolment may have been published, and that it no longer has.
-- Key: former_course_id, former_student_id.
CREATE TABLE former_ids (
    former_course_id VARCHAR NOT NULL, -- The course's code then.
    former_student_id VARCHAR NOT NULL, -- The student's id then.
    course_id VARCHAR NOT NULL, -- The course's code now.
    student_id VARCHAR NOT NULL -- What the course now calls the student.
);
