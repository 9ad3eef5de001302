-- One row per extract, course and student, as the registrar states it.
-- An extract is all of a source's rows for a course and extract_date, and replaces an earlier read
-- of the same. When each fact became known is worked out later, from the extracts in order.
-- Key: source, extract_date, course_id, student_id.
CREATE TABLE staged.records (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    extract_date DATE, -- The extract's date.
    is_revision BOOLEAN DEFAULT false, -- New content under a date already used: a later extract, not a re-read.
    course_id VARCHAR, -- Without its campus or distance suffix.
    module VARCHAR, -- Its subject and number, where they come in columns of their own.
    term VARCHAR, -- Its term, where that does.
    section VARCHAR, -- Its section, where that does.
    class_number VARCHAR, -- The section's number within the term, where that does.
    start_date DATE, -- The course's first day, where the registrar says.
    end_date DATE, -- Its last day, likewise.
    student_id VARCHAR, -- The student.
    state VARCHAR, -- enrolled, withdrawn, dropped, refunded or waitlisted.
    enrolled_on DATE, -- The day of enrolment.
    withdrawn_on DATE, -- The day of withdrawal.
    marked_withdrawn BOOLEAN, -- For a row with that day: whether a grade or status says withdrawn too. If not, the student may have come back.
    passed BOOLEAN, -- NULL while there is no result.
    result_on DATE, -- The day of the result.
    gpa DOUBLE, -- Grade points.
    mark DOUBLE, -- On the registrar's own scale.
    grade VARCHAR, -- In capitals. NULL unless it is a number, or a code that the settings or a known system have.
    course_credits DOUBLE, -- What the course is worth.
    credits_earned DOUBLE, -- How much of that was earned, where the registrar says. NULL while there is no result.
    previous_attempts INTEGER, -- Earlier attempts at the module.
    credits DOUBLE, -- The student's whole study load.
    programme VARCHAR, -- The programme of study, where the registrar says.
    faculty VARCHAR, -- The faculty, school or college, where the registrar says.
    prior_gpa DOUBLE, -- The grade point average from before the course, where the registrar says.
    education_level INTEGER, -- From 0 (none) to 4 (postgraduate).
    as_read STRUCT(result VARCHAR, grade VARCHAR, mark VARCHAR, gpa VARCHAR, status VARCHAR, withdrawn_on DATE, result_on DATE, education VARCHAR, usual_level INTEGER, status_on DATE) -- The cells behind the outcome and the level, with each word as a fingerprint.
);
