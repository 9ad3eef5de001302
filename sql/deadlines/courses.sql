-- One row per course that had begun by $as_of, with activity and with work handed in: the newest
-- finished ones up to $students enrolments, and the oldest running ones up to as many again.
-- Takes: $as_of, $students.
WITH sizes AS (
    SELECT course_id, count(*) AS students
    FROM enrolments
    WHERE known_from <= $as_of AND $as_of < known_until AND state IN ('enrolled', 'withdrawn')
    GROUP BY course_id
),
with_work AS (
    SELECT course_id FROM submissions WHERE submitted_on <= $as_of
    UNION
    SELECT course_id FROM marks WHERE known_from <= $as_of
)
SELECT course_id
FROM courses
JOIN sizes USING (course_id)
JOIN first_activity USING (course_id)
SEMI JOIN with_work USING (course_id)
WHERE start_date <= $as_of AND active_from <= $as_of AND logs_complete AND NOT is_rolling(end_date)
QUALIFY sum(students) OVER (
    PARTITION BY end_date <= $as_of
    ORDER BY if(end_date <= $as_of, $as_of - end_date, start_date - $as_of), course_id
) - students < $students
ORDER BY course_id
