-- One row per student in `contacted` who has been active or handed work in since $since, in any course.
-- Takes: contacted, ids, $since, $as_of.
SELECT coalesce(newest_id, signs.student_id) AS student_id, max(date) AS active_on, max(as_of) AS handed_on
FROM (
    SELECT student_id, date FROM daily_activity WHERE date BETWEEN $since AND $as_of
    UNION ALL BY NAME
    SELECT student_id, as_of FROM student_work WHERE as_of BETWEEN $since AND $as_of AND event = 'handed in'
) AS signs
LEFT JOIN ids USING (student_id)
WHERE coalesce(newest_id, signs.student_id) IN (SELECT student_id FROM contacted)
GROUP BY ALL;
