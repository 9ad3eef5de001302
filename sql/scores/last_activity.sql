-- One row per student with any activity by $as_of, in a course that they were by then known to take.
-- Most have some in the last fortnight, so the years before are summed up only for the rest.
-- Takes: $as_of.
WITH known AS (
    SELECT course_id, student_id FROM enrolments WHERE known_from <= $as_of
),
lately AS (
    FROM (
        SELECT course_id, student_id, max(date) AS date
        FROM daily_activity
        WHERE date BETWEEN $as_of - 13 AND $as_of
        GROUP BY ALL
    )
    SEMI JOIN known USING (course_id, student_id)
),
earlier AS (
    SELECT course_id, student_id, date
    FROM daily_activity
    SEMI JOIN (FROM known ANTI JOIN lately USING (student_id)) USING (course_id, student_id)
    WHERE date < $as_of - 13
)
SELECT
    student_id,
    max(date) AS last_active_date,
    arg_max(course_id, (date, course_id)) AS last_active_course_id
FROM (FROM lately UNION ALL FROM earlier)
GROUP BY student_id
