-- Replaces some `days` of published.deadlines.
-- Takes: days, students, titled.
DELETE FROM published.deadlines WHERE as_of IN (FROM days);
INSERT INTO published.deadlines
SELECT coalesce(titled_on, known_from) AS as_of, course_id, assessment_id, student_id, kind, due_on, required, title
FROM (SELECT *, student_id IS NULL AS is_for_class FROM assessments)
LEFT JOIN (SELECT *, true AS is_for_class FROM titled) USING (course_id, assessment_id, known_from, is_for_class)
SEMI JOIN students USING (course_id)
WHERE as_of IN (FROM days)
    AND (student_id IS NULL OR (course_id, student_id) IN (SELECT (course_id, student_id) FROM students))
ORDER BY as_of, course_id, student_id;
