-- One row per id of a student who has had several, with the one that the report shows.
SELECT student_id, arg_max(student_id, position) OVER (PARTITION BY person_id) AS newest_id
FROM student_ids
ORDER BY person_id, position;
