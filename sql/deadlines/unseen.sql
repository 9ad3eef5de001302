-- One row per piece in the wanted courses that stopped being required on its deadline, by $as_of.
-- That is how work stands whose source has not been read since, so nobody is known to have missed it.
-- Takes: wanted, $as_of.
SELECT course_id, assessment_id AS next_assessment_id
FROM assessments
SEMI JOIN wanted USING (course_id)
WHERE student_id IS NULL AND NOT required AND known_from = due_on AND known_from <= $as_of AND $as_of < known_until
