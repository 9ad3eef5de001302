-- One row per file and staged table with bad rows, with its reasons from the commonest down.
WITH by_reason AS (
    SELECT source, table_name, file, problem, count(*) AS rows, min(row) AS first_row
    FROM staged_rows
    GROUP BY ALL
)
SELECT
    source,
    table_name,
    file,
    sum(rows)::BIGINT AS rows,
    sum(rows) FILTER (problem IS NOT NULL)::BIGINT AS bad_rows,
    list(
        concat('in ', format('{:,}', rows), ', ', problem, ' (first at row ' || first_row || ')')
        ORDER BY rows DESC, problem
    ) FILTER (problem IS NOT NULL) AS reasons
FROM by_reason
GROUP BY ALL
HAVING bad_rows > 0
ORDER BY bad_rows DESC, source, file
