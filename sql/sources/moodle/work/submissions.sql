-- One row per student and piece of work handed in, at the first time in sight, unless history has it.
-- It covers the pieces in `changed_pieces`.
-- Takes: changed_pieces, presses, teams, moodle_assign, moodle_assign_submission, moodle_quiz, moodle_quiz_attempts, $source.
WITH changed_assignments AS (FROM moodle_assign SEMI JOIN changed_pieces ON assessment_id = 'assign:' || id),
changed_quizzes AS (FROM moodle_quiz SEMI JOIN changed_pieces ON assessment_id = 'quiz:' || id),
attempts AS (
    SELECT assignment, userid, groupid, status, NULL AS pressed_by, timemodified AS submitted_at
    FROM moodle_assign_submission
    WHERE status = 'submitted' AND assignment IN (SELECT id FROM changed_assignments)
    UNION ALL
    FROM presses
),
assignments AS (
    SELECT assignment, coalesce(nullif(userid, '0'), pressed_by) AS userid, submitted_at FROM attempts
    UNION ALL
    -- A team's work is each member's, whoever pressed submit, unless they all must.
    SELECT attempts.assignment, teams.userid, greatest(submitted_at, joined_at)
    FROM attempts
    JOIN teams ON teams.assignment = attempts.assignment AND team = groupid
    JOIN moodle_assign ON id = attempts.assignment
    WHERE attempts.userid = '0' AND status = 'submitted'
        AND (pressed_by IS NULL OR requireallteammemberssubmit = 0)
),
handed_in AS (
    SELECT course, 'assign:' || id AS assessment_id, userid, submitted_at
    FROM assignments
    JOIN changed_assignments ON id = assignment
    UNION ALL
    -- From Moodle 5, an attempt is submitted before it is marked, and finished after.
    SELECT course, 'quiz:' || quiz, userid, timefinish
    FROM moodle_quiz_attempts
    JOIN changed_quizzes ON changed_quizzes.id = quiz
    WHERE state IN ('submitted', 'finished') AND preview IS DISTINCT FROM 1
)
SELECT course AS lms_course_id, assessment_id, userid AS lms_user_id, min(submitted_at) AS submitted_at
FROM handed_in
WHERE course != '1' AND userid IS NOT NULL AND submitted_at > 0
GROUP BY ALL
EXCEPT
SELECT lms_course_id, assessment_id, lms_user_id, submitted_at
FROM history.submissions
SEMI JOIN changed_pieces USING (assessment_id)
WHERE source = $source
