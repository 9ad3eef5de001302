-- One row per column that this account may use.
SELECT table_name, column_name
FROM information_schema.columns
WHERE table_schema = database() AND table_name IN %s
