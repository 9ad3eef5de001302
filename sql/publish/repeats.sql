-- One row: how many of a table's rows repeat another's key, on some days or in the whole table.
-- Takes: {table}, {day}, $key, $whole, $days, $undated.
WITH keys AS NOT MATERIALIZED (
    SELECT COLUMNS($key)
    FROM published.{table}
    WHERE $whole OR {day} IN $days::DATE[] OR ($undated AND {day} IS NULL)
)
SELECT (SELECT count(*) FROM keys) - (SELECT count(*) FROM (SELECT DISTINCT * FROM keys)) AS repeats;
