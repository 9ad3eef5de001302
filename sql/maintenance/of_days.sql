-- A table's rows of some dates.
-- Takes: {table}, $days.
FROM {table} WHERE as_of IN (SELECT unnest($days::DATE[]));
