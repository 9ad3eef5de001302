SELECT source, min(event_id) FROM history.events GROUP BY source
