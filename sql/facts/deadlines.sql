-- Replaces some `days` of published.deadlines.
-- Takes: days, students.
DELETE FROM published.deadlines WHERE as_of IN (FROM days);
INSERT INTO published.deadlines
SELECT as_of, course_id, assessment_id, student_id, kind, due_on, required, title
FROM titled_assessments()
SEMI JOIN students USING (course_id)
WHERE as_of IN (FROM days)
    AND (student_id IS NULL OR (course_id, student_id) IN (SELECT (course_id, student_id) FROM students))
ORDER BY as_of, course_id, student_id;
