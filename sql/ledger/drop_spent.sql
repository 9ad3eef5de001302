-- Deletes and gives the entries of kept snapshots that are over a week old. Training reads the weekly
-- checkpoints and what is dated from a course's last day on again, so those stay.
-- $elsewhere names the results whose rows are kept outside the schema cache.
-- Takes: $as_of, $elsewhere.
DELETE FROM ledger
WHERE part <> '' AND day < $as_of::DATE - 7
    AND result IN (
        SELECT table_name FROM duckdb_tables() WHERE schema_name = 'cache'
        UNION ALL
        SELECT unnest($elsewhere::VARCHAR[])
    )
    AND NOT EXISTS (FROM checkpoints WHERE course_id = part AND as_of = day)
    AND NOT EXISTS (FROM courses WHERE course_id = part AND end_date <= day)
RETURNING result, part AS course_id, day AS as_of
