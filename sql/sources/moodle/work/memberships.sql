-- One row per member of a group. Unenrolling takes a student out of their groups, and with them go
-- their team's work and their group's deadlines, so those who have left are put back from the log.
-- Takes: moodle_enrol, moodle_groups_members, moodle_user_enrolments, $source.
WITH logged AS (
    SELECT lms_course_id, subject_id AS userid, event_name, object_id, occurred_at
    FROM staged.events
    WHERE source = $source AND problem IS NULL AND subject_id IS NOT NULL
),
leavers AS (
    SELECT lms_course_id, userid, max(occurred_at) AS left_at
    FROM logged
    ANTI JOIN (
        SELECT courseid AS lms_course_id, userid FROM moodle_user_enrolments JOIN moodle_enrol ON moodle_enrol.id = enrolid
    ) USING (lms_course_id, userid)
    WHERE event_name = 'user_enrolment_deleted'
    GROUP BY ALL
)
SELECT groupid, userid, timeadded FROM moodle_groups_members
UNION ALL
SELECT object_id, userid, max(occurred_at) FILTER (event_name = 'group_member_added')
FROM logged
JOIN leavers USING (lms_course_id, userid)
WHERE starts_with(event_name, 'group_member_') AND (object_id, userid) NOT IN (SELECT (groupid, userid) FROM moodle_groups_members)
GROUP BY object_id, userid
HAVING bool_or(event_name = 'group_member_removed' AND abs(left_at - occurred_at) <= 60)
