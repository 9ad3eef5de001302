-- One row per registrar, with the number of its students and the code of one of its courses.
SELECT source, count(DISTINCT student_id) AS students, max(course_id) AS course_id
FROM history.records
GROUP BY source
ORDER BY source
