-- One row per file in `read_events` that has absences on days when another sheet has the student present.
-- Takes: read_events, $source.
WITH present AS (
    SELECT lms_course_id, lms_user_id, occurred_at, event_name, label FROM read_events WHERE clicks > 0 AND problem IS NULL
    UNION
    SELECT lms_course_id, lms_user_id, occurred_at, event_name, label
    FROM history.events
    WHERE source = $source AND clicks > 0 AND starts_with(event_name, 'sheet:')
        AND event_id NOT IN (SELECT object_id FROM history.events WHERE source = $source AND event_name = 'voided')
)
SELECT file, count(*) AS rows
FROM read_events AS absent
WHERE is_absent AND starts_with(event_name, 'sheet:') AND EXISTS (
    FROM present
    WHERE (present.lms_course_id, present.lms_user_id, present.occurred_at) = (absent.lms_course_id, absent.lms_user_id, absent.occurred_at)
        AND present.event_name <> absent.event_name AND (present.label <> absent.label) IS NOT TRUE
)
GROUP BY file
ORDER BY file
