-- A table's rows for some days, and perhaps those that have no day.
-- Takes: {table}, {day}, $days, $undated.
SELECT * FROM published.{table}
WHERE {day} IN $days::DATE[] OR ($undated AND {day} IS NULL);
