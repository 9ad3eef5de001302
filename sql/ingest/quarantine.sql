-- A row that is read again is judged again, so a corrected row leaves the quarantine.
-- Takes: $run_id.
DELETE FROM quarantine
WHERE EXISTS (
    FROM staged.all_rows AS again
    WHERE again.source = quarantine.source
        AND again.table_name = quarantine.table_name
        AND again.file IS NOT DISTINCT FROM quarantine.file
        AND again.row IS NOT DISTINCT FROM quarantine.row
);

INSERT INTO quarantine
SELECT $run_id, source, table_name, file, row, problem
FROM staged.all_rows
WHERE problem IS NOT NULL;
