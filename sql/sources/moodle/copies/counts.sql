-- One row per table that comes whole, course and account, with its rows in the copy.
-- A row with no course of its own has its parent's. If that is missing the row is lost with it,
-- unless the parent's table is among $unsound, when the parent may be in quarantine.
-- Takes: moodle_assign, moodle_assign_grades, moodle_assign_overrides, moodle_assign_submission, moodle_assign_user_flags, moodle_context, moodle_course, moodle_course_modules, moodle_course_sections, moodle_enrol, moodle_grade_grades, moodle_grade_items, moodle_groupings_groups, moodle_groups, moodle_groups_members, moodle_modules, moodle_quiz, moodle_quiz_attempts, moodle_quiz_grades, moodle_quiz_overrides, moodle_role, moodle_role_assignments, moodle_user, moodle_user_enrolments, $unsound, $source.
WITH ended AS (
    SELECT source, lms_course_id
    FROM course_links
    JOIN courses USING (course_id)
    WHERE source = $source
    GROUP BY ALL
    HAVING bool_and(end_date < (SELECT max(date) FROM source_days))
),
-- Most rows are of courses that have ended, where nobody will ask whose rows were lost. A course
-- with a new event may be in use again.
dormant AS (
    SELECT lms_course_id
    FROM ended
    ANTI JOIN (FROM last_good_tables WHERE course_id IS NOT NULL) USING (source, lms_course_id)
    ANTI JOIN staged.events USING (source, lms_course_id)
),
parents AS (
    SELECT *, course IN (FROM dormant) AS is_dormant
    FROM (
        SELECT 'assign' AS parent, id, course FROM moodle_assign
        UNION ALL SELECT 'context', id, instanceid FROM moodle_context WHERE contextlevel = 50
        UNION ALL SELECT 'enrol', id, courseid FROM moodle_enrol
        UNION ALL SELECT 'grade_items', id, courseid FROM moodle_grade_items
        UNION ALL SELECT 'groups', id, courseid FROM moodle_groups
        UNION ALL SELECT 'quiz', id, course FROM moodle_quiz
    )
),
children AS (
    SELECT 'assign_grades' AS name, 'assign' AS parent, assignment AS id, userid FROM moodle_assign_grades
    UNION ALL SELECT 'assign_overrides', 'assign', assignid, userid FROM moodle_assign_overrides
    UNION ALL SELECT 'assign_submission', 'assign', assignment, userid FROM moodle_assign_submission
    UNION ALL SELECT 'assign_user_flags', 'assign', assignment, userid FROM moodle_assign_user_flags
    UNION ALL SELECT 'grade_grades', 'grade_items', itemid, userid FROM moodle_grade_grades
    UNION ALL SELECT 'groupings_groups', 'groups', groupid, NULL FROM moodle_groupings_groups
    UNION ALL SELECT 'groups_members', 'groups', groupid, userid FROM moodle_groups_members
    UNION ALL SELECT 'quiz_attempts', 'quiz', quiz, userid FROM moodle_quiz_attempts
    UNION ALL SELECT 'quiz_grades', 'quiz', quiz, userid FROM moodle_quiz_grades
    UNION ALL SELECT 'quiz_overrides', 'quiz', quiz, userid FROM moodle_quiz_overrides
    UNION ALL SELECT 'role_assignments', 'context', contextid, userid FROM moodle_role_assignments
    UNION ALL SELECT 'user_enrolments', 'enrol', enrolid, userid FROM moodle_user_enrolments
),
others AS (
    SELECT parent AS name, course FROM parents
    UNION ALL SELECT 'course', id FROM moodle_course
    UNION ALL SELECT 'course_modules', course FROM moodle_course_modules
    UNION ALL SELECT 'course_sections', course FROM moodle_course_sections
    UNION ALL SELECT 'modules', NULL FROM moodle_modules
    UNION ALL SELECT 'role', NULL FROM moodle_role
    UNION ALL SELECT 'user', NULL FROM moodle_user
)
SELECT
    name, course AS lms_course_id, if(is_dormant, NULL, userid) AS lms_user_id,
    is_dormant IS NOT TRUE AS by_account, count(*) AS rows
FROM children
LEFT JOIN parents USING (parent, id)
WHERE course IS NOT NULL OR list_contains($unsound::VARCHAR[], parent)
GROUP BY ALL
UNION ALL
SELECT name, course, NULL, true, count(*) FROM others GROUP BY ALL
