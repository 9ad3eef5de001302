-- Deletes the students in `erased` from a table. Each id is hashed once, not once for each row.
-- Takes: {table}, erased.
DELETE FROM {table}
WHERE student_id IN (
    SELECT student_id
    FROM (SELECT DISTINCT student_id FROM {table})
    WHERE sha256(student_id) IN (SELECT digest FROM erased WHERE source IS NULL)
)
RETURNING *;
