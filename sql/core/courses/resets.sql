-- One row per course in an activity source that was emptied for reuse, with the days.
SELECT source, lms_course_id, list(DISTINCT local_date(occurred_at)) AS days
FROM history.events
WHERE event_name = 'course_reset_ended'
GROUP BY ALL
