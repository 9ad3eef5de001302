-- One row per student and piece of work handed in, at the first time, unless history has it.
-- Handing an assignment in again overwrites its time, which the log still has. A team's submission
-- has a row for user 0 as well as one for each member.
WITH assignments AS (
    SELECT assignment, userid, timemodified AS submitted_at
    FROM moodle_assign_submission
    WHERE status = 'submitted' AND userid != '0'
    UNION ALL
    SELECT assignment, coalesce(nullif(userid, '0'), lms_user_id), occurred_at
    FROM staged.events
    JOIN moodle_assign_submission ON id = object_id
    WHERE source = $source AND problem IS NULL AND event_name = 'assessable_submitted'
),
handed_in AS (
    SELECT course, 'assign:' || id AS assessment_id, userid, submitted_at
    FROM assignments
    JOIN moodle_assign ON id = assignment
    UNION ALL
    -- From Moodle 5, an attempt is submitted before it is marked, and finished after.
    SELECT course, 'quiz:' || quiz, userid, timefinish
    FROM moodle_quiz_attempts
    JOIN moodle_quiz ON moodle_quiz.id = quiz
    WHERE state IN ('submitted', 'finished') AND preview IS DISTINCT FROM 1
),
earliest AS (
    SELECT course AS lms_course_id, assessment_id, userid AS lms_user_id, min(submitted_at) AS submitted_at
    FROM handed_in
    WHERE course != '1' AND userid IS NOT NULL AND submitted_at > 0
    GROUP BY ALL
)
FROM earliest
ANTI JOIN history.submissions AS known
    ON known.source = $source
    AND known.assessment_id = earliest.assessment_id
    AND known.lms_user_id = earliest.lms_user_id
    AND known.submitted_at <= earliest.submitted_at
