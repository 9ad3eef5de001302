-- One row per extract, course and student, as the registrar states it.
-- An extract is all of a source's rows for a course and extract_date, and replaces an earlier read
-- of the same. When each fact became known is worked out later, from the extracts in order.
CREATE TABLE staged.records (
    source VARCHAR, file VARCHAR, row BIGINT, problem VARCHAR,
    extract_date DATE,
    is_revision BOOLEAN DEFAULT false, -- New content under a date already used: a later extract, not a re-read.
    course_id VARCHAR, -- Without its campus or distance suffix.
    student_id VARCHAR,
    state VARCHAR, -- enrolled, withdrawn or refunded.
    enrolled_on DATE,
    withdrawn_on DATE,
    passed BOOLEAN, -- NULL while there is no result.
    result_on DATE,
    gpa DOUBLE,
    mark DOUBLE,
    previous_attempts INTEGER,
    credits DOUBLE,
    education_level INTEGER -- From 0 (none) to 4 (postgraduate).
);
