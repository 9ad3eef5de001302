-- One row per course on the platform that ended from $since on and still lacks results, with its last day.
-- Takes: $as_of, $since.
SELECT course_id, end_date AS as_of
FROM courses
SEMI JOIN (
    FROM enrolments WHERE known_from <= $as_of AND $as_of < known_until AND state = 'enrolled' AND passed IS NULL
) USING (course_id)
WHERE on_lms AND end_date >= $since AND end_date < $as_of AND (closed_on <= end_date) IS NOT TRUE
ORDER BY course_id;
