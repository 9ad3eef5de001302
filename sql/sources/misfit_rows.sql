-- One row per row of a CSV file that DuckDB's strict pass has just rejected.
SELECT
    line::BIGINT AS line,
    max(column_idx) AS cells,
    bool_or(regexp_full_match(csv_line, '[\s,;|"]*')) AS is_empty,
    bool_or(error_type NOT IN ('MISSING COLUMNS', 'TOO MANY COLUMNS')) AS is_broken
FROM reject_errors
GROUP BY line
ORDER BY line
