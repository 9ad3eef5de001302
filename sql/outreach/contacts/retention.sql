-- One row: the end of the last course that retention deleted, and the students who were by then in a course that is kept.
WITH horizon AS (SELECT max(end_date) AS until FROM pruned_courses)
SELECT until, coalesce((
    SELECT list(DISTINCT student_id) FROM under_each_id('enrolments') JOIN courses USING (course_id) WHERE start_date <= until
), []) AS spared
FROM horizon;
