-- One row per course and date before $as_of that is waiting for data.
-- Takes: $as_of.
SELECT
    course_id,
    as_of,
    course_digest AS held_digest,
    as_of IN (SELECT as_of FROM acceptances WHERE check_name IN ('freshness', 'nobody_scored')) AS is_accepted,
    end_date >= $as_of AS is_running
FROM scored_dates
JOIN courses USING (course_id)
WHERE held AND as_of < $as_of AND as_of BETWEEN start_date AND end_date AND coalesce(as_of < closed_on, true)
