-- Adds the good events that are not in `known_events`, and says how many for each source.
-- Takes: known_events, tonight.
INSERT INTO history.events BY NAME
SELECT * EXCLUDE (file, row, problem, subject_id, anonymous)
FROM (FROM staged.events WHERE problem IS NULL AND rowid NOT IN (FROM known_events))
JOIN (SELECT source, read_after FROM tonight) USING (source);

SELECT source, count(*) AS rows, min(occurred_at) AS earliest
FROM staged.events
WHERE problem IS NULL AND rowid NOT IN (FROM known_events)
GROUP BY source
