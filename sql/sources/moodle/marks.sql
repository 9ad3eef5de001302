-- One row per change in a student's mark for a piece of work, beyond those in history.
-- Totals and calculated items are the course's outcome, so they are left out.
WITH items AS (
    SELECT
        id AS itemid,
        courseid AS lms_course_id,
        CASE WHEN itemmodule IN ('assign', 'quiz') AND coalesce(itemnumber, 0) = 0
            THEN itemmodule || ':' || iteminstance
            ELSE 'item:' || id
        END AS assessment_id,
        coalesce(grademin, 0) AS lowest,
        grademax AS highest
    FROM moodle_grade_items
    WHERE itemtype IN ('mod', 'manual') AND calculation IS NULL AND courseid IS NOT NULL
),
known AS (
    SELECT lms_course_id, assessment_id, lms_user_id, score, known_at
    FROM history.marks
    WHERE source = $source
),
past AS (
    SELECT
        lms_course_id,
        assessment_id,
        userid AS lms_user_id,
        -- Action 3 deletes the mark. Full marks may have changed since, and rawgrademax is the
        -- figure of the time, unless the mark was adjusted or overridden in the gradebook.
        CASE WHEN action IS DISTINCT FROM 3 THEN (finalgrade - lowest) / nullif(
            coalesce(CASE WHEN rawgrade = finalgrade THEN rawgrademax END, highest) - lowest, 0
        ) END AS score,
        timemodified AS known_at
    FROM moodle_grade_grades_history
    JOIN items USING (itemid)
    WHERE timemodified > 0
    QUALIFY row_number() OVER (PARTITION BY itemid, userid, timemodified ORDER BY id DESC) = 1
),
dated AS (
    SELECT *, false AS is_new FROM known
    UNION ALL
    SELECT *, true FROM past ANTI JOIN known USING (assessment_id, lms_user_id, known_at)
),
gradebook AS (
    SELECT lms_course_id, assessment_id, userid AS lms_user_id,
        (finalgrade - lowest) / nullif(highest - lowest, 0) AS score, timemodified AS marked_at
    FROM moodle_grade_grades
    JOIN items USING (itemid)
),
-- An activity's own table serves where the gradebook is silent. There, -1 is no mark yet, and a
-- maximum below 0 names a scale.
activities AS (
    SELECT course AS lms_course_id, 'assign:' || assignment AS assessment_id, userid AS lms_user_id,
        given.grade / work.grade AS score, given.timemodified AS marked_at
    FROM moodle_assign_grades AS given
    JOIN moodle_assign AS work ON work.id = assignment
    WHERE given.grade >= 0 AND work.grade > 0
    UNION ALL
    SELECT course, 'quiz:' || quiz, userid, given.grade / work.grade, given.timemodified
    FROM moodle_quiz_grades AS given
    JOIN moodle_quiz AS work ON work.id = quiz
    WHERE given.grade >= 0 AND work.grade > 0
),
today AS (
    FROM gradebook
    UNION ALL
    FROM activities
    WHERE assessment_id NOT IN (SELECT assessment_id FROM gradebook UNION SELECT assessment_id FROM past)
    QUALIFY row_number() OVER (
        PARTITION BY assessment_id, lms_user_id ORDER BY marked_at DESC, score DESC
    ) = 1
),
latest AS (
    SELECT assessment_id, lms_user_id, max(known_at) AS last_known FROM dated GROUP BY ALL
),
versions AS (
    FROM dated
    UNION ALL
    SELECT lms_course_id, assessment_id, lms_user_id, score,
        -- A mark that changed under an old time, or none, is known from this read.
        if(marked_at > coalesce(last_known, 0), marked_at, greatest($newest, last_known + 1)),
        true
    FROM today
    LEFT JOIN latest USING (assessment_id, lms_user_id)
    WHERE marked_at > coalesce(last_known, 0) OR NOT list_contains($given, 'grade_grades_history')
        OR last_known IS NULL
)
SELECT lms_course_id, assessment_id, lms_user_id, score, known_at
FROM versions
WHERE lms_course_id != '1'
QUALIFY is_new AND score IS DISTINCT FROM lag(score) OVER (
    PARTITION BY assessment_id, lms_user_id ORDER BY known_at
)
