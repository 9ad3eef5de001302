-- One row per outage that is under way on $as_of, or has only just ended, with those of the courses
-- that it has cost a teaching day. since and until are the days of the activity on either side.
-- A source that has left the settings holds only the courses that have none among $sources.
-- Takes: $as_of, $sources, $wait_days, $course_ids.
WITH recent AS (
    SELECT source, first_day, last_day, max(date) AS since
    FROM outages
    LEFT JOIN (FROM source_days WHERE users > 0) USING (source)
    WHERE kind = 'gap' AND coalesce(date < first_day, true) AND first_day <= $as_of
        AND last_day >= $as_of::DATE - $wait_days::INTEGER
    GROUP BY ALL
)
SELECT
    source,
    since,
    if(last_day < $as_of, least(last_day, $as_of) + 1, NULL) AS until,
    list(DISTINCT course_id ORDER BY course_id) AS courses
FROM recent
JOIN course_links USING (source)
JOIN course_days USING (course_id)
WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[]))
    AND is_gap AND NOT is_break AND date BETWEEN first_day AND least(last_day, $as_of)
    AND (
        list_contains($sources::VARCHAR[], source)
        OR course_id NOT IN (SELECT course_id FROM course_links WHERE list_contains($sources::VARCHAR[], source))
    )
GROUP BY source, since, last_day
ORDER BY source, since
