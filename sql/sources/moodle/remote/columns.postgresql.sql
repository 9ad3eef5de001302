-- One row per column that this account may use.
SELECT table_name::text, column_name::text
FROM information_schema.columns
WHERE table_schema = ANY (current_schemas(false)) AND table_name = ANY (%s)
