-- One row per enrolment, past or present. Unenrolling deletes its row, so the log tells the past.
-- Takes: roster_events, enrolments_held, roles_held, $oldest, $roster_is_whole, $newest, $given.
WITH enrolments_logged AS (
    SELECT
        object_id AS id,
        course,
        account,
        min(occurred_at) FILTER (event_name = 'user_enrolment_created') AS created,
        max(occurred_at) FILTER (event_name = 'user_enrolment_deleted') AS deleted
    FROM roster_events
    WHERE event_name IN ('user_enrolment_created', 'user_enrolment_deleted')
    GROUP BY ALL
)
SELECT
    course,
    account,
    coalesce(began, created, $oldest) AS began,
    CASE
        WHEN began IS NOT NULL OR deleted IS NOT NULL THEN least(ended, deleted)
        -- Its row is gone with no event, unless the table is older than the log.
        WHEN $roster_is_whole AND created <= (SELECT max(touched) FROM enrolments_held) THEN $newest
    END AS ended
FROM enrolments_held
FULL JOIN enrolments_logged USING (id, course, account)
UNION ALL
SELECT course, account, since, NULL
FROM roles_held
ANTI JOIN enrolments_logged USING (course, account)
WHERE NOT list_has_all($given, ['user_enrolments', 'enrol'])
