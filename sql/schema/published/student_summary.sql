-- One row per as-of date and student in student_scores, across all their courses. A course that is held on that date is left out.
-- Key: as_of, student_id.
CREATE TABLE published.student_summary (
    as_of DATE NOT NULL, -- The date of the scores.
    student_id VARCHAR NOT NULL, -- The student.
    courses VARCHAR[] NOT NULL, -- Their running courses, riskiest first, and then those without a score.
    riskiest_course_id VARCHAR, -- The course in which they are most at risk. NULL if none has a score.
    highest_p_fail DOUBLE, -- Their p_fail in it.
    expected_fails DOUBLE, -- How many of their scored courses they can be expected not to pass: the sum of p_fail.
    last_active_date DATE, -- The last day with a click in any course, running or not. NULL if there is none.
    last_active_course_id VARCHAR -- The course of that click.
);
