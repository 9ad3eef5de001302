-- One row per version of an account, with the student whose id it bears, if they are known.
-- An id matches the registrar's exactly, or loosely if that leaves no doubt.
-- Takes: paired_accounts, $with_moodle_ids, $guest.
WITH unlisted AS (
    -- Some sources have no table of users, and name the student in each row.
    SELECT source, lms_user_id
    FROM lms_days
    -- With no such source, this reads no day.
    SEMI JOIN (SELECT source FROM source_days EXCEPT SELECT source FROM history.lms_users) USING (source)
    WHERE lms_user_id IS NOT NULL
    UNION ALL SELECT source, lms_user_id FROM history.submissions
    UNION ALL SELECT source, lms_user_id FROM history.marks
    UNION ALL SELECT source, lms_user_id FROM history.assessments WHERE lms_user_id IS NOT NULL
    UNION ALL SELECT source, lms_user_id FROM history.lms_enrolments
),
claimed AS (
    SELECT source, lms_user_id, student_id AS borne_id, created_at, read_after FROM history.lms_users
    UNION ALL
    SELECT source, lms_user_id, student_id, NULL, 0 FROM paired_accounts
    UNION ALL
    SELECT source, lms_user_id, if(source IN (SELECT source FROM paired_accounts WHERE lists_accounts), NULL, lms_user_id), NULL, 0
    FROM (SELECT DISTINCT source, lms_user_id FROM unlisted)
    ANTI JOIN history.lms_users USING (source)
    ANTI JOIN paired_accounts USING (source, lms_user_id)
    -- All who visit Moodle without logging in share one account.
    WHERE NOT (lms_user_id = $guest AND list_contains($with_moodle_ids::VARCHAR[], source))
),
registered AS (
    SELECT DISTINCT student_id AS id FROM history.records
),
loosely_registered AS (
    SELECT loose(id) AS loose_id, min(id) AS id FROM registered GROUP BY loose_id HAVING count(*) = 1
)
SELECT
    claimed.*,
    if(
        source IN (SELECT source FROM course_links WHERE NOT has_registrar),
        borne_id,
        coalesce(registered.id, loosely_registered.id)
    ) AS student_id
FROM claimed
LEFT JOIN registered ON registered.id = borne_id
LEFT JOIN loosely_registered ON loose_id = loose(borne_id)
