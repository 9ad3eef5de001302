"""What a warehouse's schema is, and whether its rows keep to it."""

from stillhere.tasks.warehouse import schema

LAYOUT = """
SELECT
    schema_name, table_name, relations.comment, relations.view, column_index, column_name,
    data_type, is_nullable, column_default, columns.comment
FROM duckdb_columns() AS columns
JOIN (
    SELECT schema_name, table_name, comment, NULL AS view FROM duckdb_tables()
    UNION ALL SELECT schema_name, view_name, comment, sql FROM duckdb_views() WHERE NOT internal
) AS relations USING (schema_name, table_name)
WHERE schema_name <> 'cache' AND database_name = current_database()
ORDER BY ALL
"""


def layout(connection):
    return connection.execute(LAYOUT).fetchall()


def tables_with_repeated_keys(connection):
    return [
        table.name
        for table in schema.stored()
        if connection.execute(
            f"SELECT COLUMNS(?) FROM {table.name} GROUP BY ALL HAVING count(*) > 1",
            [list(table.key)],
        ).fetchall()
    ]
