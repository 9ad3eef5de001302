-- One row per course of $course_ids with a room whose outage is under way on $as_of.
-- Takes: $as_of, $course_ids.
SELECT course_id, min(source) AS source, min(since) AS since, bool_or(is_relied_on) AS is_relied_on
FROM silent_rooms
SEMI JOIN (FROM course_days WHERE date = $as_of AND NOT is_break) USING (course_id)
WHERE $as_of BETWEEN outage_from AND outage_until AND list_contains($course_ids::VARCHAR[], course_id)
GROUP BY course_id
ORDER BY course_id
