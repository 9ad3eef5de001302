-- One row per piece of work that exists today. A date of 0 is no date.
-- Moodle keeps only today's settings, so they are known from the activity's last edit and no earlier.
-- Takes: mark_items, moodle_assign, moodle_quiz, $knows_assignments, $knows_quizzes, $source.
WITH activities AS (
    SELECT
        course AS lms_course_id, 'assign:' || id AS assessment_id, 'assignment' AS kind,
        duedate AS class_due, 0 AS class_closes, cutoffdate AS cut_off, coalesce(timemodified, 0) AS edited,
        -- Of work that is handed in outside Moodle, a missing mark proves nothing.
        $knows_assignments AND nosubmissions IS DISTINCT FROM 1 AS is_certain
    FROM moodle_assign
    UNION ALL
    SELECT
        course, 'quiz:' || id, 'quiz', coalesce(duedate, 0), timeclose, timeclose, coalesce(timemodified, 0),
        $knows_quizzes
    FROM moodle_quiz
    UNION ALL
    -- A manual item, workshop or lesson has no deadline, and is known from its first mark.
    SELECT lms_course_id, assessment_id, 'assignment', 0, 0, NULL, min(known_at), false
    FROM (FROM history.marks UNION ALL BY NAME FROM staged.marks)
    SEMI JOIN mark_items USING (lms_course_id, assessment_id)
    WHERE source = $source AND starts_with(assessment_id, 'item:') AND score IS NOT NULL
    GROUP BY lms_course_id, assessment_id
)
SELECT *, coalesce(nullif(class_due, 0), nullif(class_closes, 0)) AS class_deadline
FROM activities
WHERE lms_course_id != '1'
