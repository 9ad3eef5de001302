-- The top of a date's list. It reads the published file, where the tables have no schema.
-- Takes: $as_of, $students.
SELECT student_id, course_id, p_fail, why_now
FROM outreach_list
WHERE as_of = $as_of
ORDER BY position
LIMIT $students;
