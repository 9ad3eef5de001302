-- One row per newly logged hand-in of an assignment that can tell more than its row does.
-- Handing an assignment in again overwrites its time, which the log still has.
-- Takes: moodle_assign_submission, $source.
SELECT assignment, userid, groupid, status, lms_user_id AS pressed_by, occurred_at AS submitted_at
FROM staged.events
JOIN moodle_assign_submission ON id = object_id
WHERE source = $source AND problem IS NULL AND event_name = 'assessable_submitted'
    AND NOT (status = 'submitted' AND userid != '0' AND timemodified BETWEEN 1 AND occurred_at)
