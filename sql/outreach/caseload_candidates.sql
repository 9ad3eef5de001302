-- One row per enrolment that a caseload can hold on $as_of: each in a running course, and the latest of anyone with none.
-- Takes: $as_of.
SELECT course_id, student_id, end_date >= $as_of AND coalesce(closed_on > $as_of, true) AS is_running
FROM enrolments
JOIN courses USING (course_id)
WHERE known_from <= $as_of AND $as_of < known_until AND state <> 'staff' AND start_date <= $as_of
    AND NOT is_whole_term(module)
QUALIFY is_running OR row_number() OVER (PARTITION BY student_id ORDER BY is_running DESC, end_date DESC, course_id) = 1
