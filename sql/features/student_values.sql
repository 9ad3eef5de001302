-- One row per row of `students` and name of which they have a value: the one in force on the as-of date.
-- Takes: students.
SELECT course_id, as_of, student_id, name, arg_max(value, known_from) AS value
FROM students
JOIN student_values USING (course_id, student_id)
WHERE known_from <= as_of
GROUP BY ALL
