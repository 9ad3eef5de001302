-- Takes: $source.
SELECT count(DISTINCT coalesce(read_after, 0)) FROM history.events WHERE source = $source
