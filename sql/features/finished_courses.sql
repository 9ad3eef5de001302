-- One row per course that had ended by $as_of, with its outcomes as they were known then.
-- Withdrawals are known long before results, so a course with few results looks all failures.
-- Takes: $as_of.
WITH counted AS (
    SELECT
        course_id,
        count(*) AS students,
        count(*) FILTER (passed) AS passes,
        count(*) FILTER (state = 'enrolled' AND NOT passed) AS failures,
        count(*) FILTER (state = 'withdrawn') AS withdrawals,
        count(*) FILTER (passed IS NULL) AS outstanding
    FROM enrolments
    WHERE known_from <= $as_of AND $as_of < known_until AND state IN ('enrolled', 'withdrawn')
    GROUP BY course_id
)
SELECT
    course_id, module, term, start_date, end_date,
    students, passes, failures, withdrawals, outstanding,
    passes + failures >= greatest(outstanding, 1) AS has_results,
    logs_complete AND coalesce(active_from <= $as_of, false) AS has_activity
FROM courses
JOIN counted USING (course_id)
LEFT JOIN first_activity USING (course_id)
WHERE end_date <= $as_of AND NOT is_whole_term(module)
ORDER BY course_id
