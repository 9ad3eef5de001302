-- One row per account, or whole course, whose rows Moodle has lately said that it deleted.
-- Tables and log are never read at the same instant, so the days before the last read count too.
-- Takes: $source, $last_read.
WITH lately AS (
    SELECT lms_course_id, subject_id, event_name, occurred_at FROM staged.events WHERE source = $source
    UNION ALL
    SELECT lms_course_id, NULL, event_name, occurred_at FROM history.events
    WHERE source = $source AND occurred_at > $last_read - 2 * 86400
)
SELECT
    lms_course_id,
    subject_id AS lms_user_id,
    (subject_id IS NOT NULL AND event_name <> 'group_member_removed') OR event_name IN (
        'course_deleted', 'course_content_deleted', 'course_reset_started', 'course_reset_ended',
        'course_restored', 'enrol_instance_deleted'
    ) AS unenrols
FROM lately
WHERE lms_course_id IS NOT NULL AND occurred_at > $last_read - 2 * 86400
    AND regexp_matches(event_name, '_(deleted|removed|unassigned|restored)$|_reset')
    -- With no account named, one person's leaving would stand for the whole course's.
    AND (subject_id IS NOT NULL OR event_name NOT IN ('user_enrolment_deleted', 'role_unassigned', 'grade_deleted'))
UNION
SELECT lms_course_id, lms_user_id, true
FROM history.lms_enrolments
WHERE source = $source AND NOT enrolled AND changed_at > $last_read - 2 * 86400
