-- Fills published.student_ids for the people among `students`.
-- Takes: students.
DELETE FROM published.student_ids;
INSERT INTO published.student_ids BY NAME
FROM people
WHERE person_id IN (SELECT person_id FROM people SEMI JOIN students USING (student_id))
ORDER BY person_id, position;
