-- One row per course whose enrolments may follow from the events of `visited` from $since on: it has
-- no registrar, rolling starts, or a source that does not list its accounts.
-- Takes: visited, paired_accounts, $since.
SELECT DISTINCT course_id
FROM course_links
JOIN courses USING (course_id)
SEMI JOIN visited USING (source, lms_course_id)
WHERE is_rolling(end_date) OR (NOT has_registrar AND end_date >= $since)
    OR source NOT IN (SELECT source FROM history.lms_users UNION SELECT source FROM paired_accounts)
