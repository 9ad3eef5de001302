-- One row per table of a warehouse, with its columns.
SELECT schema_name, table_name, list(column_name) AS columns
FROM duckdb_columns()
SEMI JOIN duckdb_tables() USING (table_oid, database_oid)
WHERE database_name = current_database()
GROUP BY ALL
ORDER BY ALL;
