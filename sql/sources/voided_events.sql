-- One row per row of `voids`: an event that cancels the one whose id is its object.
-- It takes that event's time, so that the day is summed again.
-- Takes: voids, $source.
WITH targets AS (
    SELECT file, row, key, occurred_at, voids, event_digest(voids) AS object_id FROM voids
),
times AS (
    SELECT event_id AS object_id, min(occurred_at) AS target_at
    FROM (
        SELECT source, event_id, occurred_at FROM history.events
        UNION ALL
        SELECT source, event_id, occurred_at FROM staged.events
    )
    WHERE source = $source AND event_id IN (SELECT object_id FROM targets)
    GROUP BY event_id
)
SELECT
    file, row, event_digest(coalesce(key, 'voids ' || voids)) AS event_id,
    coalesce(target_at, occurred_at) AS occurred_at, 'voided' AS event_name, object_id
FROM targets
LEFT JOIN times USING (object_id)
