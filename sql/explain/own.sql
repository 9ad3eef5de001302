-- A table's rows of one date, under any of one student's $ids.
-- Takes: {table}, $as_of, $ids.
FROM {table} WHERE as_of = $as_of AND student_id IN (SELECT unnest($ids::VARCHAR[]));
