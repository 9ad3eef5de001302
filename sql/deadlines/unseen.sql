-- One row per piece in the wanted courses that nobody is known to have missed by $as_of, for want of a download.
-- Takes: wanted, $as_of.
SELECT course_id, assessment_id AS next_assessment_id
FROM assessments
SEMI JOIN wanted USING (course_id)
WHERE student_id IS NULL AND is_unseen IS NOT FALSE AND known_from <= $as_of
