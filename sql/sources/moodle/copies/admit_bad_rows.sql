-- Lets an empty copy take bad rows along with the good, so that a file is read only once.
CREATE OR REPLACE TEMP TABLE {table} AS SELECT *, NULL::BIGINT AS read_at_row, NULL::VARCHAR AS fault FROM {table}
