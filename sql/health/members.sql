-- One row per student of the wanted courses who can be seen on the platform, and their time there.
-- A withdrawal with no date counts from the day on which it became known.
-- Takes: wanted, $as_of.
SELECT
    course_id, student_id, enrolled_on,
    least(if(state = 'withdrawn', coalesce(withdrawn_on, known_from), NULL), unenrolled_on, DATE '9999-01-01') AS left_on
FROM enrolments
SEMI JOIN wanted USING (course_id)
WHERE known_from <= $as_of AND $as_of < known_until AND has_account
    AND (state = 'withdrawn' OR state = 'enrolled' AND NOT is_suspended)
