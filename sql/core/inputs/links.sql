-- One row per course, with a digest of its dates, its places, and what their sources can tell.
-- Takes: paired_accounts.
WITH links AS (
    SELECT
        *,
        (course_id, source) IN (SELECT course_id, source FROM main_links) AS is_main,
        source IN (SELECT source FROM history.lms_users UNION SELECT source FROM paired_accounts) AS lists_accounts,
        source IN (SELECT source FROM history.lms_enrolments) AS lists_enrolments
    FROM course_links
    LEFT JOIN source_signals USING (source)
)
SELECT course_id, hash(sum(digest)) AS inputs
FROM (
    SELECT course_id, hash(hash(*COLUMNS(*))) AS digest FROM courses
    UNION ALL
    SELECT course_id, hash(hash(*COLUMNS(*))) FROM links
)
GROUP BY course_id
