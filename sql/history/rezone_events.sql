-- These sources state wall-clock times, which were turned into instants with the old time zone.
-- Takes: $new, $old, $sources.
UPDATE history.events
SET occurred_at = epoch(timezone($new, timezone($old, to_timestamp(occurred_at))))
WHERE list_contains($sources::VARCHAR[], source)
