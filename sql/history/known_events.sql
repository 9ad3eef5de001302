-- One row per block of 65,536 staged rows, with a bit set for each event that is stored already or staged twice.
-- A list of them would not fit in memory when a whole log is read again.
-- The time is part of the key, because a rebuilt site starts its ids again.
-- Takes: $may_repeat, $earliest, $latest.
WITH candidates AS NOT MATERIALIZED (
    SELECT rowid AS row_id, source, event_id, occurred_at FROM staged.events WHERE problem IS NULL
),
-- Grouping by the id alone is far cheaper, and usually finds nothing.
repeated_ids AS (
    SELECT event_id FROM staged.events WHERE $may_repeat GROUP BY event_id HAVING count(*) > 1
),
known AS (
    SELECT row_id
    FROM candidates
    SEMI JOIN repeated_ids USING (event_id)
    QUALIFY row_number() OVER (PARTITION BY source, event_id, occurred_at ORDER BY row_id) > 1
    UNION ALL
    SELECT row_id
    FROM candidates
    SEMI JOIN (FROM history.events WHERE occurred_at BETWEEN $earliest AND $latest)
        USING (source, event_id, occurred_at)
)
SELECT row_id >> 16 AS block, bitstring_agg(row_id & 65535, 0, 65535) AS bits FROM known GROUP BY block
