-- One row per student who took a course, as known on $as_of. failed is NULL until there is a result.
-- Takes: $as_of, $course_ids.
SELECT course_id, student_id, state, has_account, enrolled_on, withdrawn_on, NOT passed AS failed, gpa, mark
FROM enrolments
WHERE course_id IN (SELECT unnest($course_ids::VARCHAR[]))
    AND known_from <= $as_of AND $as_of < known_until
    AND state IN ('enrolled', 'withdrawn')
ORDER BY course_id, student_id
