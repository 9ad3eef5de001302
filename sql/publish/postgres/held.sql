-- One row per table or view that an earlier run wrote and that nobody has dropped since.
CREATE TABLE IF NOT EXISTS _digests (
    table_name text PRIMARY KEY,
    layout text NOT NULL,
    digests jsonb NOT NULL
);

SELECT table_name, layout, digests
FROM _digests
WHERE to_regclass(quote_ident(table_name)) IS NOT NULL;
