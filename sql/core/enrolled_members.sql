-- The rows of `members` whose student was ever enrolled, with the day on which that was first known.
FROM members
JOIN (SELECT course_id, student_id, min(known_from) AS first_known FROM enrolments GROUP BY ALL)
    USING (course_id, student_id)
