-- Whether the warehouse knows a student by exactly this id, or did until they were forgotten.
-- Takes: $student_id.
SELECT
    $student_id IN (SELECT student_id FROM history.records UNION ALL SELECT student_id FROM accounts)
    OR sha256($student_id) IN (SELECT digest FROM forgotten WHERE source IS NULL);
