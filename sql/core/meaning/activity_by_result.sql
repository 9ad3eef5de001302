-- One row per student with an account and a result in some finished courses, as known on $as_of.
-- Takes: $course_ids, $as_of.
WITH active AS (
    SELECT course_id, student_id, count(*) AS active_days
    FROM daily_activity
    JOIN courses USING (course_id)
    WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[])) AND date BETWEEN start_date AND end_date
    GROUP BY ALL
)
SELECT course_id, passed, coalesce(active_days, 0) AS active_days
FROM enrolments
LEFT JOIN active USING (course_id, student_id)
WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[])) AND known_from <= $as_of AND $as_of < known_until
    AND state = 'enrolled' AND has_account AND passed IS NOT NULL
