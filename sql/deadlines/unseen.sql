-- One row per piece in the wanted courses that nobody is known to have missed by $as_of:
-- no download saw its deadline pass, or it had been taken away by then.
-- Takes: wanted, $as_of.
SELECT course_id, assessment_id AS next_assessment_id
FROM assessments
SEMI JOIN wanted USING (course_id)
WHERE student_id IS NULL AND known_from <= $as_of
GROUP BY ALL
HAVING bool_or(is_unseen IS NOT FALSE)
    OR (bool_or(required AND known_from < due_on) AND bool_or(NOT required AND due_on BETWEEN known_from AND known_until - 1))
