-- One row per course and account that has a role there today.
SELECT
    instanceid AS course,
    userid AS account,
    count(*) FILTER (roleid IN (FROM student_roles)) AS as_student,
    coalesce(min(nullif(timemodified, 0)), $oldest) AS since
FROM moodle_role_assignments
JOIN moodle_context ON moodle_context.id = contextid AND contextlevel = 50
GROUP BY ALL
