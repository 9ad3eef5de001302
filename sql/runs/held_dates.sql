-- One row per course and date before $as_of that is waiting for data.
-- Takes: $as_of.
SELECT
    course_id,
    day AS as_of,
    day IN (SELECT as_of FROM acceptances WHERE check_name IN ('freshness', 'nobody_scored')) AS is_accepted,
    end_date >= $as_of AS is_running
FROM ledger
JOIN courses ON course_id = part
WHERE result = 'held' AND day < $as_of AND day BETWEEN start_date AND end_date AND coalesce(day < closed_on, true)
