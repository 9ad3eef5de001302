-- Ties accounts to students. An id matches the registrar's exactly, or loosely if that leaves no doubt.
DELETE FROM accounts;
INSERT INTO accounts
WITH seen AS (
    SELECT source, lms_user_id, min(date) AS first_seen
    FROM lms_days
    WHERE lms_user_id IS NOT NULL
    GROUP BY ALL
),
-- Some sources have no table of users, and name the student in each row.
unlisted AS (
    SELECT source, lms_user_id FROM seen
    UNION SELECT source, lms_user_id FROM history.submissions
    UNION SELECT source, lms_user_id FROM history.marks
    UNION SELECT source, lms_user_id FROM history.lms_enrolments
),
claimed AS (
    SELECT
        source, lms_user_id, student_id,
        if(created_at > 0, least(local_date(created_at), first_seen), NULL) AS created_on
    FROM history.lms_users
    LEFT JOIN seen USING (source, lms_user_id)
    WHERE student_id IS NOT NULL
    UNION ALL
    SELECT source, lms_user_id, lms_user_id, NULL
    FROM unlisted
    WHERE source NOT IN (SELECT source FROM history.lms_users UNION SELECT source FROM paired_accounts)
    UNION ALL
    SELECT source, lms_user_id, student_id, NULL FROM paired_accounts
),
registered AS (
    SELECT DISTINCT student_id AS id FROM history.records
),
loosely_registered AS (
    SELECT loose(id) AS loose_id, min(id) AS id FROM registered GROUP BY loose_id HAVING count(*) = 1
),
matched AS (
    SELECT claimed.*, coalesce(registered.id, loosely_registered.id) AS registered_id
    FROM claimed
    LEFT JOIN registered ON registered.id = student_id
    LEFT JOIN loosely_registered ON loose_id = loose(student_id)
),
-- A Logs report has Moodle's user ids, which another source's table of users can translate.
translated AS (
    SELECT lms_user_id, min(registered_id) AS translated_id
    FROM matched
    WHERE source IN (SELECT source FROM history.lms_users) AND registered_id IS NOT NULL
    GROUP BY lms_user_id
    HAVING count(DISTINCT registered_id) = 1
)
SELECT
    source,
    lms_user_id,
    CASE
        WHEN source IN (SELECT source FROM course_links WHERE NOT has_registrar) THEN student_id
        WHEN source IN (SELECT source FROM history.lms_users UNION SELECT source FROM paired_accounts) THEN registered_id
        WHEN list_contains($with_moodle_ids::VARCHAR[], source) AND EXISTS (FROM translated) THEN translated_id
        ELSE registered_id
    END AS known_id,
    created_on
FROM matched
LEFT JOIN translated USING (lms_user_id)
WHERE known_id IS NOT NULL;
