-- A table's rows of one date.
-- Takes: {table}, $as_of.
FROM {table} WHERE as_of = $as_of;
