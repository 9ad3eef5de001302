-- Takes: $course_ids.
FROM checkpoints WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[])) ORDER BY course_id, as_of
