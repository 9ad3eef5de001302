-- Asked of one source, this is answered from the table's statistics.
-- Takes: $source.
SELECT min(event_id) FROM history.events WHERE source = $source
