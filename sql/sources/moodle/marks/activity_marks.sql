-- For a site that gives no gradebook: one row per student's latest mark in an activity's own table.
-- There, -1 is no mark yet, and a maximum below 0 names a scale. The table does not say when a blind
-- mark, or one that goes through a workflow, was released.
-- Takes: moodle_assign, moodle_assign_grades, moodle_quiz, moodle_quiz_grades, $given.
WITH given AS (
    SELECT course AS lms_course_id, 'assign:' || assignment AS assessment_id, userid AS lms_user_id,
        given.grade / work.grade AS score, given.timemodified AS marked_at
    FROM moodle_assign_grades AS given
    JOIN moodle_assign AS work ON work.id = assignment
    WHERE given.grade >= 0 AND work.grade > 0
        AND blindmarking IS DISTINCT FROM 1 AND markingworkflow IS DISTINCT FROM 1
    UNION ALL
    SELECT course, 'quiz:' || quiz, userid, given.grade / work.grade, given.timemodified
    FROM moodle_quiz_grades AS given
    JOIN moodle_quiz AS work ON work.id = quiz
    WHERE given.grade >= 0 AND work.grade > 0
)
SELECT DISTINCT ON (assessment_id, lms_user_id) *
FROM given
WHERE lms_course_id != '1' AND NOT (
    list_contains($given, 'grade_items')
    AND list_has_any($given, ['grade_grades', 'grade_grades_history'])
)
ORDER BY marked_at DESC, score DESC
