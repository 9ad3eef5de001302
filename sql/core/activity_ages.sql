-- One row per source of activity for some courses of `class_dates`: its last day of use by $as_of, and the
-- courses for which that is late. Other signals than lms have idle days, and are late only in an outage.
-- Takes: class_dates, $as_of.
WITH ages AS (
    SELECT source, max(date) AS newest FROM source_days WHERE date <= $as_of AND users > 0 GROUP BY source
),
judged AS (
    SELECT
        source, newest, course_id,
        newest < $as_of::DATE - 1 AND (signal IS NULL OR (
            source IN (SELECT source FROM outages WHERE $as_of BETWEEN first_day AND last_day)
            AND coalesce($as_of <= last_class, true)
            AND course_id IN (SELECT course_id FROM course_days WHERE date = $as_of AND NOT is_break)
            AND (course_id, signal) IN (SELECT course_id, signal FROM signal_days WHERE date <= $as_of)
        )) AS is_late
    FROM course_links
    JOIN class_dates USING (course_id)
    JOIN ages USING (source)
    LEFT JOIN source_signals USING (source)
)
SELECT source, newest, coalesce(list(DISTINCT course_id ORDER BY course_id) FILTER (is_late), []) AS late_for
FROM judged
GROUP BY ALL
ORDER BY source
