SELECT min(occurred_at) AS earliest, max(occurred_at) AS latest
FROM staged.events
WHERE problem IS NULL
