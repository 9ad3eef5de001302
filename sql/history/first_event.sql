-- Takes: $source.
SELECT min(occurred_at) FROM history.events WHERE source = $source
