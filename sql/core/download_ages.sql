-- One row per course among $course_ids whose newest activity is in a download of its own, with its
-- day. $codes are the courses that $source has such downloads for. Downloading is itself an event.
-- Takes: $course_ids, $codes, $source.
SELECT course_id, max(date) AS newest
FROM course_links
JOIN lms_days USING (source, lms_course_id)
WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[]))
GROUP BY course_id
HAVING arg_max(source = $source AND list_contains($codes::VARCHAR[], lms_course_id), date)
ORDER BY course_id
