-- One row per piece of work in the wanted courses and student who had handed it in by $as_of.
-- Work done on paper has a mark and no submission.
-- Takes: wanted, $as_of.
SELECT course_id, assessment_id AS next_assessment_id, student_id, true AS is_done
FROM submissions SEMI JOIN wanted USING (course_id)
WHERE submitted_on <= $as_of
UNION
SELECT course_id, assessment_id, student_id, true
FROM marks SEMI JOIN wanted USING (course_id)
WHERE known_from <= $as_of AND $as_of < known_until AND score > 0
