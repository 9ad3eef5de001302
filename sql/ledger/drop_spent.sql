-- Deletes and gives the entries of kept rows whose course has gone, or whose date is over a week old.
-- Training reads the weekly checkpoints and what is dated from a course's last day on again, so those stay.
-- Takes: kept, $as_of.
DELETE FROM ledger
WHERE result IN (
    SELECT result FROM kept SEMI JOIN duckdb_tables() ON kept_in IN (table_name, schema_name || '.' || table_name)
) AND (
    part <> '' AND part NOT IN (SELECT course_id FROM courses)
    OR day < $as_of::DATE - 7
        AND NOT EXISTS (FROM checkpoints WHERE course_id = part AND as_of = day)
        AND NOT EXISTS (FROM courses WHERE course_id = part AND end_date <= day)
)
RETURNING result, part AS course_id, day AS as_of
