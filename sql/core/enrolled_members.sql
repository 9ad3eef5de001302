-- The rows of `members` whose student was ever enrolled, and whether they turned out to be staff.
-- Takes: members.
FROM members
JOIN (SELECT course_id, student_id, bool_or(state = 'staff') AS was_staff FROM enrolments GROUP BY ALL)
    USING (course_id, student_id)
