-- Empties some days of a table in the next published database.
DELETE FROM {table}
WHERE {day} IN $days::DATE[] OR ($undated AND {day} IS NULL);
