-- One row per source and staged table.
SELECT source, table_name, count(*) AS rows, count(problem) AS quarantined
FROM staged.all_rows
GROUP BY ALL
ORDER BY ALL
