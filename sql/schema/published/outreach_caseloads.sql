-- One row per enrolment and change of caseload. The row in force on a date is the last one up to it.
-- A student with no running course is held by their latest one.
-- Key: as_of, course_id, student_id.
CREATE TABLE published.outreach_caseloads (
    as_of DATE NOT NULL, -- The date of the run that first found this in the caseload file.
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    caseload VARCHAR -- The adviser's code, or the course or pattern of a caseload with no adviser. NULL once it is in none.
);
