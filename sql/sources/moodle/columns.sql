-- One row per column of the tables in tables/.
SELECT
    substr(table_name, length('moodle_') + 1) AS name,
    column_name,
    data_type,
    NOT is_nullable AS required
FROM duckdb_columns()
WHERE database_name = 'temp' AND starts_with(table_name, 'moodle_')
ORDER BY table_name, column_index;
