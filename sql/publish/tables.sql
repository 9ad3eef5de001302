-- One row per table or view to publish, with its columns in order. Views come last, in order of name.
WITH relations AS (
    SELECT database_name, table_name AS name, comment, NULL AS definition
    FROM duckdb_tables() WHERE schema_name = 'published'
    UNION ALL
    SELECT database_name, view_name, comment, regexp_replace(sql, '^CREATE VIEW \S+ AS |;$', '', 'g')
    FROM duckdb_views() WHERE schema_name = 'published'
),

described AS (
    SELECT * FROM duckdb_columns()
    WHERE schema_name = 'published' AND database_name = current_database()
)

SELECT
    relations.name,
    coalesce(relations.comment, '') AS comment,
    relations.definition,
    list(
        {
            'name': own.column_name,
            'type': own.data_type,
            -- A column that latest_scores takes from student_scores is described there.
            'comment': coalesce(own.comment, inherited.comment, '')
        }
        ORDER BY own.column_index
    ) AS columns
FROM relations
INNER JOIN described AS own
    ON own.database_name = relations.database_name AND own.table_name = relations.name
LEFT JOIN described AS inherited
    ON inherited.table_name = 'student_scores' AND inherited.column_name = own.column_name
GROUP BY relations.name, relations.comment, relations.definition
ORDER BY relations.definition IS NOT NULL, relations.name;
