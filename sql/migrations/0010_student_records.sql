CREATE TABLE published.enrolment_history (
    as_of DATE, course_id VARCHAR, student_id VARCHAR, state VARCHAR, enrolled_on DATE, withdrawn_on DATE,
    passed BOOLEAN, programme VARCHAR, faculty VARCHAR
);
CREATE TABLE published.deadlines (
    as_of DATE, course_id VARCHAR, assessment_id VARCHAR, student_id VARCHAR, kind VARCHAR, due_on DATE, required BOOLEAN
);
CREATE TABLE published.student_work (
    as_of DATE, course_id VARCHAR, assessment_id VARCHAR, student_id VARCHAR, event VARCHAR, mark DOUBLE, is_done BOOLEAN
);
CREATE TABLE published.student_ids (student_id VARCHAR, person_id VARCHAR, position INTEGER);
CREATE TABLE published.outreach_caseloads (as_of DATE, course_id VARCHAR, student_id VARCHAR, caseload VARCHAR);
