-- At most one row: the newest stored event of $source. Asked this way, DuckDB skips the older ones.
-- Takes: $source.
SELECT source, occurred_at AS newest_stored, event_id AS last_id
FROM history.events
WHERE source = $source
ORDER BY occurred_at DESC, event_id DESC
LIMIT 1
