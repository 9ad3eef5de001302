-- The earlier visits that tonight's files do not have. Each gets the id that a file would give it.
-- Takes: d2l_earlier, $source.
SELECT DISTINCT
    event_digest(concat_ws('|', lms_course_id, replace(lms_user_id, 'user:', ''), time)) AS event_id, lms_course_id,
    lms_user_id, time AS occurred_at, 'course_accessed' AS event_name, 'other' AS kind
FROM d2l_earlier
WHERE fact = 'events' AND (lms_course_id, student_id, time) NOT IN (
    SELECT lms_course_id, student_id, occurred_at
    FROM staged.events
    JOIN staged.lms_users USING (source, lms_user_id)
    WHERE source = $source AND events.problem IS NULL AND student_id IS NOT NULL
)
