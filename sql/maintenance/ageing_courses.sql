-- One row per course that ended before a day, with how many students it names.
-- Takes: $cutoff.
SELECT course_id, end_date, count(DISTINCT student_id) AS students
FROM courses
LEFT JOIN enrolments USING (course_id)
WHERE end_date < $cutoff
GROUP BY ALL
ORDER BY ALL;
