-- One row per piece of work and table that its submissions are worked out from, with a digest of its
-- rows. It must cover all that submissions.sql reads.
-- Takes: presses, teams, moodle_assign, moodle_assign_submission, moodle_quiz, moodle_quiz_attempts.
WITH of_assignments AS (
    SELECT id, sum(hash(hash(course, requireallteammemberssubmit))) AS digest FROM moodle_assign GROUP BY id
    UNION ALL
    SELECT assignment, sum(hash(hash(userid, groupid, status, timemodified))) FROM moodle_assign_submission GROUP BY assignment
    UNION ALL
    SELECT assignment, sum(hash(hash(presses))) FROM presses GROUP BY assignment
    UNION ALL
    SELECT assignment, sum(hash(hash(teams))) FROM teams GROUP BY assignment
),
of_quizzes AS (
    SELECT id, sum(hash(hash(course))) AS digest FROM moodle_quiz GROUP BY id
    UNION ALL
    SELECT quiz, sum(hash(hash(userid, state, preview, timefinish))) FROM moodle_quiz_attempts GROUP BY quiz
)
SELECT 'assign:' || id AS assessment_id, hash(digest) AS digest, false AS waits FROM of_assignments
UNION ALL
SELECT 'quiz:' || id, hash(digest), false FROM of_quizzes
