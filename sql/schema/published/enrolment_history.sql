-- One row per change in what is known of an enrolment, in running and finished courses alike.
-- The row in force on a date is the last one up to it.
-- Key: as_of, course_id, student_id.
CREATE TABLE published.enrolment_history (
    as_of DATE NOT NULL, -- The day on which this became known.
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    state VARCHAR NOT NULL, -- enrolled; withdrawn; dropped or refunded, if they left in time and so did not fail; or vanished, if the roll no longer has them or the course was cancelled.
    enrolled_on DATE NOT NULL, -- The day of enrolment.
    withdrawn_on DATE, -- The day of withdrawal, if it is known.
    passed BOOLEAN, -- False for a failing result or a withdrawal. NULL while there is no outcome.
    programme VARCHAR, -- The programme of study, where the registrar says.
    faculty VARCHAR, -- The faculty, school or college, where the registrar says.
    grade VARCHAR, -- The registrar's grade, in capitals. NULL until it is known, or if it is not a known code.
    mark DOUBLE, -- The final mark, on the registrar's own scale.
    credits DOUBLE -- What the course is worth, where the registrar says.
);
