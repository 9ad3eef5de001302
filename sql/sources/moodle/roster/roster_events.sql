-- One row per newly read event about a user's enrolment or role.
-- Takes: $source, $newest.
SELECT DISTINCT
    event_id, lms_course_id AS course, subject_id AS account, event_name, object_id, occurred_at
FROM staged.events
WHERE source = $source AND problem IS NULL AND subject_id IS NOT NULL
    AND lms_course_id IS NOT NULL AND occurred_at <= $newest
