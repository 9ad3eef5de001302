-- One row per file and staged table with bad rows, with its reasons from the commonest down.
-- A bad row is new unless that very row of that file is in quarantine.
WITH counted AS (
    SELECT source, table_name, file, problem, count(*) AS rows, min(row) AS first_row
    FROM staged.all_rows
    GROUP BY ALL
),
not_quarantined AS (
    SELECT source, table_name, file, row FROM staged.all_rows WHERE problem IS NOT NULL
    EXCEPT ALL
    SELECT source, table_name, file, row FROM quarantine
),
by_reason AS (
    SELECT *, 0 AS new_rows FROM counted
    UNION ALL BY NAME
    SELECT source, table_name, file, count(*) AS new_rows FROM not_quarantined GROUP BY ALL
)
SELECT
    source,
    table_name,
    file,
    sum(rows)::BIGINT AS rows,
    sum(rows) FILTER (problem IS NOT NULL)::BIGINT AS bad_rows,
    sum(new_rows)::BIGINT AS new_bad_rows,
    list(
        concat('in ', format('{:,}', rows), ', ', problem, ' (first at row ' || first_row || ')')
        ORDER BY rows DESC, problem
    ) FILTER (problem IS NOT NULL) AS reasons
FROM by_reason
GROUP BY ALL
HAVING bad_rows > 0
ORDER BY bad_rows DESC, source, file
