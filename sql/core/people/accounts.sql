-- Fills accounts from `claims`, cut into periods by `account_changes`.
-- Takes: claims, account_changes, paired_accounts, $with_moodle_ids, $timezone.
DELETE FROM accounts;
INSERT INTO accounts BY NAME
WITH versions AS (
    SELECT
        claims.*,
        replaces_from,
        max(CASE WHEN was_overwritten THEN created_at WHEN meaning IN ('reassigned', 'unclear') THEN read_after ELSE 0 END)
            OVER account AS from_read,
        coalesce(lead(was_overwritten) OVER account, false) AS is_unknown
    FROM claims
    LEFT JOIN account_changes USING (source, lms_user_id, read_after)
    WINDOW account AS (PARTITION BY source, lms_user_id ORDER BY read_after)
),
periods AS (
    SELECT
        source, lms_user_id, from_read, min(created_at) AS created_at,
        lead(from_read - 1, 1, open_ended()) OVER (PARTITION BY source, lms_user_id ORDER BY from_read) AS to_read
    FROM versions
    GROUP BY source, lms_user_id, from_read
),
-- Only activity from before an account was said to be made can move that day.
first_seen AS (
    SELECT source, lms_user_id, from_read, min(date) AS first_seen
    FROM lms_days
    JOIN periods USING (source, lms_user_id)
    WHERE first_at < created_at AND first_at BETWEEN from_read AND to_read
    GROUP BY ALL
),
own AS (
    -- An id that nobody has replaces nothing, since the registrar may only be a night behind.
    SELECT DISTINCT ON (source, lms_user_id, from_read, known_until)
        source, lms_user_id, from_read, to_read, student_id,
        lead(replaces_from, 1, DATE '9999-12-31') OVER (PARTITION BY source, lms_user_id, from_read ORDER BY read_after)
            AS known_until,
        if(periods.created_at > 0, least(local_date(periods.created_at, $timezone), first_seen), NULL) AS created_on
    FROM versions
    JOIN periods USING (source, lms_user_id, from_read)
    LEFT JOIN first_seen USING (source, lms_user_id, from_read)
    WHERE student_id IS NOT NULL AND NOT is_unknown
    ORDER BY read_after
),
-- A Logs report has Moodle's user ids, which another source's table of users can translate.
translations AS (
    FROM own
    SEMI JOIN history.lms_users USING (source)
    WHERE source NOT IN (SELECT source FROM course_links WHERE NOT has_registrar)
    WINDOW account AS (PARTITION BY lms_user_id)
    QUALIFY source = min(source) OVER account
        AND count(DISTINCT student_id) FILTER (to_read = open_ended() AND known_until = DATE '9999-12-31') OVER account <= 1
),
translated AS (
    SELECT DISTINCT source, lms_user_id
    FROM claims
    ANTI JOIN history.lms_users USING (source)
    ANTI JOIN paired_accounts USING (source, lms_user_id)
    WHERE list_contains($with_moodle_ids::VARCHAR[], source) AND EXISTS (FROM translations)
        AND source NOT IN (SELECT source FROM course_links WHERE NOT has_registrar)
)
FROM own ANTI JOIN translated USING (source, lms_user_id)
UNION ALL BY NAME
SELECT translated.source, translations.* EXCLUDE (source, created_on) FROM translated JOIN translations USING (lms_user_id);
