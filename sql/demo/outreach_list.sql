-- The top of a date's list. It reads the published file, where the tables have no schema.
SELECT student_id, course_id, p_fail, why_now
FROM outreach_list
WHERE as_of = $as_of
ORDER BY position
LIMIT $students;
