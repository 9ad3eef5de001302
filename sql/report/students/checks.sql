-- One row per enrolment on the registrar's list issued on $issued_on.
-- Takes: ids, $issued_on.
SELECT enrolment_checks.* REPLACE (coalesce(newest_id, student_id) AS student_id)
FROM enrolment_checks
LEFT JOIN ids USING (student_id)
WHERE as_of = $issued_on
ORDER BY reason, course_id, enrolment_checks.student_id;
