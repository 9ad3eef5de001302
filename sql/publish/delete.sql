-- Empties some days of a table in the next published database.
-- Takes: {table}, {day}, $days, $undated.
DELETE FROM {table}
WHERE {day} IN $days::DATE[] OR ($undated AND {day} IS NULL);
