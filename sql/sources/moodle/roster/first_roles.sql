-- One row per course and account: how many student's roles it had before the first role event in
-- sight.
-- Takes: role_steps, spells, roles_held, enrolments_held, $given, $source, $last_read.
WITH role_histories AS (
    SELECT course, account, min(total) AS lowest, arg_max(total, moment) AS gained
    FROM (
        SELECT *, sum(step) OVER (PARTITION BY course, account ORDER BY moment) AS total
        FROM role_steps
    )
    GROUP BY ALL
),
by_roles AS MATERIALIZED (
    SELECT
        course,
        account,
        CASE
            WHEN as_student IS NOT NULL OR gained IS NOT NULL
                THEN greatest(0, -lowest, as_student - coalesce(gained, 0))
            WHEN touched IS NOT NULL AND list_has_all($given, ['role_assignments', 'context']) THEN 0
        END AS stated_roles,
        touched
    FROM (SELECT DISTINCT course, account FROM spells)
    LEFT JOIN roles_held USING (course, account)
    LEFT JOIN role_histories USING (course, account)
    LEFT JOIN (
        SELECT course, account, max(touched) AS touched FROM enrolments_held GROUP BY ALL
    ) USING (course, account)
),
-- This reads the whole log, so it is asked only of those of whose roles nothing else tells.
teachers AS (
    SELECT course, account, min(occurred_at) AS teaches_from
    FROM (FROM history.events UNION ALL BY NAME FROM staged.events)
    JOIN (FROM by_roles WHERE stated_roles IS NULL) ON course = lms_course_id AND account = lms_user_id
    WHERE source = $source AND staff_only AND NOT impersonated
    GROUP BY ALL
)
SELECT
    course,
    account,
    -- An earlier read has settled the past of a user whom it saw teach.
    coalesce(stated_roles, if(teaches_from <= $last_read, 0, NULL)) AS known_roles,
    -- With no word of a role, a user is a student until they do what only staff can.
    coalesce(known_roles, 1) AS roles_before,
    if(known_roles IS NULL, teaches_from, NULL) AS staff_from,
    touched
FROM by_roles
LEFT JOIN teachers USING (course, account)
