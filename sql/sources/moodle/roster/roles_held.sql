-- One row per course and account that has a role there today. A role in a category, or in the whole
-- site, holds in the courses below in which the user is enrolled and has no role of their own.
-- Takes: student_roles, moodle_context, moodle_enrol, moodle_role_assignments, moodle_user_enrolments, $oldest.
WITH assigned AS (
    SELECT userid AS account, roleid, timemodified, contextid, contextlevel, instanceid
    FROM moodle_role_assignments
    JOIN moodle_context ON moodle_context.id = contextid
),
own AS (
    SELECT instanceid AS course, account, roleid, timemodified FROM assigned WHERE contextlevel = 50
),
inherited AS (
    SELECT DISTINCT courseid AS course, account, roleid, assigned.timemodified
    FROM assigned
    JOIN moodle_user_enrolments ON userid = account
    JOIN moodle_enrol ON moodle_enrol.id = enrolid
    JOIN moodle_context AS place ON place.contextlevel = 50 AND place.instanceid = courseid
    WHERE assigned.contextlevel IN (10, 40)
        AND coalesce(contains(path, '/' || contextid || '/'), enrol = 'category')
)
SELECT
    course,
    account,
    count(*) FILTER (roleid IN (FROM student_roles)) AS as_student,
    coalesce(min(nullif(timemodified, 0)), $oldest) AS since
FROM (FROM own UNION ALL FROM inherited ANTI JOIN own USING (course, account))
GROUP BY ALL
