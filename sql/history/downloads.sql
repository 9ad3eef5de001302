-- Takes: $source.
INSERT INTO history.downloads
SELECT source, min(occurred_at), max(occurred_at)
FROM staged.events
WHERE source = $source AND problem IS NULL
GROUP BY source, file
EXCEPT
FROM history.downloads
