-- Adds the good events that are not in `known_events`, and says how many for each source.
-- Takes: known_events, tonight.
INSERT INTO history.events BY NAME
SELECT * EXCLUDE (file, row, problem, subject_id, anonymous, block, bits)
FROM staged.events
LEFT JOIN known_events ON block = events.rowid >> 16
JOIN (SELECT source, read_after FROM tonight) USING (source)
WHERE problem IS NULL AND get_bit(bits, (events.rowid & 65535)::INTEGER) IS DISTINCT FROM 1;

SELECT source, count(*) AS rows, min(occurred_at) AS earliest
FROM staged.events
LEFT JOIN known_events ON block = events.rowid >> 16
WHERE problem IS NULL AND get_bit(bits, (events.rowid & 65535)::INTEGER) IS DISTINCT FROM 1
GROUP BY source
