-- Takes: $as_of, $course_ids.
SELECT course_id, check_name, message
FROM holds
WHERE since <= $as_of AND list_contains($course_ids::VARCHAR[], course_id)
ORDER BY ALL
