-- One row per row of `id_changes`, spelt as the warehouse has the ids.
-- An id that it does not have is left out, since it may be a forgotten student's.
-- Takes: claims, id_changes.
WITH known AS (
    SELECT student_id FROM history.records UNION SELECT coalesce(student_id, borne_id) FROM claims
),
spelt AS (
    SELECT typed, arg_max(student_id, student_id = typed) AS student_id
    FROM (SELECT DISTINCT unnest([old_id, new_id]) AS typed FROM id_changes)
    JOIN known ON loose(student_id) = loose(typed)
    GROUP BY typed
    HAVING count(*) = 1 OR bool_or(student_id = typed)
)
SELECT row, old.student_id AS old_id, new.student_id AS new_id
FROM id_changes
LEFT JOIN spelt AS old ON old.typed = old_id
LEFT JOIN spelt AS new ON new.typed = new_id
ORDER BY row
