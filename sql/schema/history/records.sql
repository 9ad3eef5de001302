-- One row per student, course and extract that differs from the extract before it.
-- Key: source, course_id, student_id, extract_date.
CREATE TABLE history.records (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    extract_date DATE NOT NULL, -- The extract's date.
    state VARCHAR NOT NULL, -- enrolled, withdrawn, dropped, refunded, waitlisted, or vanished if the extract lacks the row.
    enrolled_on DATE, -- As the registrar states it.
    withdrawn_on DATE, -- As the registrar states it.
    marked_withdrawn BOOLEAN, -- For a row with that day: whether a grade or status says withdrawn too. If not, the student may have come back.
    passed BOOLEAN, -- NULL while there is no result.
    result_on DATE, -- As the registrar states it.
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
