-- One row per stored event that a register in `read_events` now takes back: an event that voids it.
-- A file that marks a student absent from a session also overrules the files before it.
-- Takes: read_events, $source, $ignored.
DELETE FROM read_events
WHERE rowid IN (
    SELECT rowid
    FROM read_events
    WHERE problem IS NULL AND list_contains($ignored::VARCHAR[], label) IS NOT TRUE
    QUALIFY file < max(file) FILTER (is_absent) OVER (PARTITION BY lms_course_id, lms_user_id, occurred_at)
);

WITH by_file AS (
    SELECT lms_course_id, lms_user_id, occurred_at, file, min(row) AS row, sum(clicks) AS total, bool_or(is_absent) AS is_absent
    FROM read_events
    WHERE problem IS NULL AND list_contains($ignored::VARCHAR[], label) IS NOT TRUE
    GROUP BY ALL
),
stated AS (
    SELECT lms_course_id, lms_user_id, occurred_at, min(file) AS file, arg_min(row, file) AS row, max(total) AS stated_total
    FROM by_file
    GROUP BY ALL
    HAVING bool_or(is_absent)
),
stored AS (
    FROM history.events
    JOIN stated USING (lms_course_id, lms_user_id, occurred_at)
    WHERE source = $source AND list_contains($ignored::VARCHAR[], label) IS NOT TRUE
)
SELECT
    file, row, event_digest('voids ' || event_id) AS event_id,
    lms_course_id, lms_user_id, occurred_at, 'voided' AS event_name, stored.event_id AS object_id, 0 AS clicks
FROM stored
ANTI JOIN (SELECT object_id AS event_id FROM stored WHERE event_name = 'voided') USING (event_id)
WHERE stored.clicks > 0
QUALIFY sum(stored.clicks) OVER (PARTITION BY lms_course_id, lms_user_id, occurred_at) > stated_total
