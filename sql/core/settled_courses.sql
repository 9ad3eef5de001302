-- One row per course among $course_ids in which every student had a result by $as_of.
-- Takes: $course_ids, $as_of.
SELECT course_id, end_date
FROM enrolments
JOIN courses USING (course_id)
WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[]))
    AND known_from <= $as_of AND $as_of < known_until AND state = 'enrolled'
GROUP BY course_id, end_date
HAVING count(passed) = count(*)
ORDER BY course_id
