-- One row: whether $source has a table of users, and an account of a course's student by $as_of.
-- That is match enough, since its student may not have come yet.
-- Takes: $source, $as_of.
SELECT EXISTS (FROM history.lms_users WHERE source = $source) AND EXISTS (
    FROM enrolments
    SEMI JOIN (FROM course_links WHERE source = $source) USING (course_id)
    SEMI JOIN (FROM accounts WHERE source = $source) USING (student_id)
    WHERE known_from <= $as_of
)
