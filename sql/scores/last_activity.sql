-- One row per student with any activity by $as_of, in a course that they were by then known to take.
-- Takes: $as_of.
SELECT
    student_id,
    max(date) AS last_active_date,
    arg_max(course_id, (date, course_id)) AS last_active_course_id
FROM (SELECT course_id, student_id, max(date) AS date FROM daily_activity WHERE date <= $as_of GROUP BY ALL)
SEMI JOIN (FROM enrolments WHERE known_from <= $as_of) USING (course_id, student_id)
GROUP BY student_id
