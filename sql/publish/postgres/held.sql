-- One row per table or view that an earlier run wrote and that nobody has dropped since.
SELECT table_name, layout, digests
FROM _digests
WHERE to_regclass(quote_ident(table_name)) IS NOT NULL;
