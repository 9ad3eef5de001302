-- One row per day among those chosen and column among $columns, with the range of its values.
-- Takes: {table}, {day}, $columns, $days, $undated.
WITH chosen AS (
    SELECT {day} AS day, COLUMNS($columns)::DOUBLE
    FROM published.{table}
    WHERE {day} IN $days::DATE[] OR ($undated AND {day} IS NULL)
)
-- pandas would take NaN for a missing value.
SELECT day, name, min(value) AS lowest, least(max(value), 'infinity'::DOUBLE) AS highest
FROM chosen UNPIVOT (value FOR name IN (COLUMNS(* EXCLUDE day)))
GROUP BY day, name
ORDER BY day, name;
