-- The rows of published.deadlines.
CREATE OR REPLACE TEMP VIEW fresh AS
SELECT known_from AS as_of, course_id, assessment_id, student_id, kind, due_on, required
FROM assessments
JOIN (SELECT DISTINCT course_id, horizon FROM published_students) USING (course_id)
WHERE known_from <= horizon
    AND (student_id IS NULL OR (course_id, student_id) IN (SELECT (course_id, student_id) FROM published_students));
