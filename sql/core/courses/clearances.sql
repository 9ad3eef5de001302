-- One row per course in an activity source that its log says was emptied for reuse, or deleted.
-- Takes: $timezone.
SELECT
    source,
    lms_course_id,
    coalesce(list(DISTINCT local_date(occurred_at, $timezone)) FILTER (event_name = 'course_reset_ended'), []) AS reset_on,
    coalesce(list(occurred_at) FILTER (event_name = 'course_deleted'), []) AS deleted_at
-- Two tests of equality skip most of the log, where IN reads every row.
FROM (
    FROM history.events WHERE event_name = 'course_reset_ended'
    UNION ALL
    FROM history.events WHERE event_name = 'course_deleted'
)
GROUP BY ALL
