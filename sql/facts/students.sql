-- The enrolments whose facts are published: those known by $horizon, in courses that had begun.
-- A view cannot take a parameter, so each row carries the date.
-- Takes: redone, $horizon.
CREATE OR REPLACE TEMP TABLE published_students AS
SELECT course_id, student_id, start_date, $horizon::DATE AS horizon
FROM enrolments
JOIN published.courses USING (course_id)
WHERE known_from <= $horizon
GROUP BY course_id, student_id, start_date
HAVING arg_max(state, known_from) <> 'staff';

DELETE FROM published.student_ids;
INSERT INTO published.student_ids BY NAME
FROM people
WHERE person_id IN (SELECT person_id FROM people SEMI JOIN published_students USING (student_id))
ORDER BY person_id, position;

-- Only these courses' rows are compared and written.
CREATE OR REPLACE TEMP TABLE refreshed AS FROM redone;
DELETE FROM published_students WHERE course_id NOT IN (FROM refreshed);
