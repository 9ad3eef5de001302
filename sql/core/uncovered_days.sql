-- One row per course and day on which one of its sources was down and no other has an event.
WITH down AS (
    SELECT
        course_id,
        kind,
        unnest(generate_series(
            greatest(first_day, start_date)::TIMESTAMP, least(last_day, end_date)::TIMESTAMP, INTERVAL 1 DAY
        ))::DATE AS date
    FROM calendars
    JOIN course_links USING (course_id)
    JOIN outages USING (source)
    -- A log that begins in a course's first week is a slow start, not a purge.
    WHERE kind = 'gap' OR last_day >= start_date + 7
),
covered AS (
    SELECT course_id, date
    FROM course_links
    SEMI JOIN down USING (course_id)
    JOIN source_days USING (source)
)
SELECT course_id, date, bool_and(kind <> 'gap') AS is_purged, bool_or(kind <> 'late start') AS stops_clock
FROM down
ANTI JOIN covered USING (course_id, date)
GROUP BY course_id, date
