-- One row per course, day and source that loses the day to another source of the same signal: to a
-- better kind of source, or else to one of its own kind that has more of the day's events.
WITH contested AS (
    FROM course_links
    LEFT JOIN source_signals USING (source)
    QUALIFY count(DISTINCT source) OVER (PARTITION BY course_id, signal) > 1
)
SELECT course_id, date, source
FROM lms_days
JOIN contested USING (source, lms_course_id)
GROUP BY course_id, date, source, signal, priority
QUALIFY row_number() OVER (PARTITION BY course_id, date, signal ORDER BY priority, sum(events) DESC, source) > 1
