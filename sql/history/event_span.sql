SELECT min(occurred_at) AS earliest, max(occurred_at) AS latest, min(event_id) AS low, max(event_id) AS high
FROM staged.events
WHERE problem IS NULL
