-- One row per course and day on which one of its main sources was down and no other was in use.
-- The gaps in other signals than lms are left to signal_gaps.sql.
-- A source that has left the settings is silent for good, which matters only until a source among
-- $sources takes the course over.
-- Takes: calendars, $sources.
WITH beginnings AS (
    SELECT source, min(date) AS began_on FROM source_days GROUP BY source
),
main AS MATERIALIZED (
    SELECT DISTINCT course_id, source FROM main_links
),
taken_over AS (
    SELECT course_id, min(began_on) AS since
    FROM course_links
    JOIN beginnings USING (source)
    WHERE list_contains($sources::VARCHAR[], source)
    GROUP BY course_id
),
down AS (
    SELECT
        course_id,
        source,
        kind,
        unnest(generate_series(
            greatest(first_day, start_date)::TIMESTAMP, least(last_day, horizon)::TIMESTAMP, INTERVAL 1 DAY
        ))::DATE AS date
    FROM calendars
    JOIN main USING (course_id)
    JOIN outages USING (source)
    -- A log that begins in a course's first week is a slow start, not a purge.
    WHERE if(kind = 'gap', source NOT IN (SELECT source FROM source_signals), last_day >= start_date + 7)
        -- Nor is a signal that begins after another.
        AND (source NOT IN (SELECT source FROM source_signals) OR NOT EXISTS (
            FROM main AS other JOIN beginnings USING (source)
            WHERE other.course_id = calendars.course_id AND began_on <= last_day
        ))
),
covered AS (
    SELECT course_id, date
    FROM (SELECT course_id, main.source, date FROM down JOIN main USING (course_id) WHERE main.source <> down.source)
    SEMI JOIN (FROM source_days WHERE users > 0) USING (source, date)
    ANTI JOIN down AS own USING (course_id, source, date)
)
SELECT course_id, date, bool_and(kind <> 'gap') AS is_purged, bool_or(kind <> 'late start') AS stops_clock
FROM down
ANTI JOIN covered USING (course_id, date)
LEFT JOIN taken_over USING (course_id)
WHERE list_contains($sources::VARCHAR[], source) OR since IS NULL OR date < since
GROUP BY course_id, date
