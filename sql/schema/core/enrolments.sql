-- One row per version of what was known about a student in a course.
-- The version in force as of D has known_from <= D < known_until, and holds nothing later than D.
-- Key: course_id, student_id, known_from.
CREATE TABLE enrolments (
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    known_from DATE NOT NULL, -- The first day on which this version was known.
    known_until DATE NOT NULL, -- The day the next version took over, or 9999-12-31.
    state VARCHAR NOT NULL, -- enrolled, withdrawn, dropped, refunded, vanished or staff. The last four have no outcome.
    has_account BOOLEAN NOT NULL, -- Whether the student was found in the course's activity source.
    is_suspended BOOLEAN NOT NULL DEFAULT false, -- Whether their account there is suspended, so that their silence says nothing.
    unenrolled_on DATE, -- The day on which that source unenrolled them, while the registrar still lists them.
    enrolled_on DATE NOT NULL, -- The day of enrolment, which may be before day 0.
    withdrawn_on DATE, -- The day of withdrawal. NULL in a withdrawn row means that nobody knows when.
    passed BOOLEAN, -- False for a failing result or a withdrawal; NULL while there is no outcome.
    gpa DOUBLE, -- Grade points for this course.
    mark DOUBLE, -- The final mark, on the registrar's own scale.
    grade VARCHAR, -- The registrar's grade, be it a result, a withdrawal or an incomplete.
    course_credits DOUBLE, -- What the course is worth, where the registrar says.
    credits_earned DOUBLE, -- How much of that was earned, where the registrar says. NULL while there is no result.
    previous_attempts INTEGER, -- Earlier attempts at the module, where the registrar says.
    credits DOUBLE, -- The student's whole study load, where the registrar says.
    programme VARCHAR, -- The programme of study, where the registrar says.
    faculty VARCHAR, -- The faculty, school or college, where the registrar says.
    prior_gpa DOUBLE, -- The grade point average from before the course, where the registrar says.
    education_level INTEGER -- Prior education, from 0 (none) to 4 (postgraduate).
);
