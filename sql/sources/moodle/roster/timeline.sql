-- One row per course, account and moment at which an enrolment or a role began or ended.
-- Takes: spells, role_steps, first_roles, roster_time.
WITH steps AS (
    SELECT course, account, began AS moment, 1 AS enrolments, 0 AS roles
    FROM spells WHERE ended IS NULL OR ended > began
    UNION ALL
    SELECT course, account, ended, -1, 0 FROM spells WHERE ended > began
    UNION ALL
    SELECT course, account, moment, 0, step FROM role_steps
    UNION ALL
    SELECT course, account, staff_from, 0, -1 FROM first_roles WHERE staff_from IS NOT NULL
)
SELECT
    course,
    account,
    moment,
    sum(sum(enrolments)) OVER so_far > 0 AND roles_before + sum(sum(roles)) OVER so_far > 0
        AS enrolled
FROM steps
JOIN first_roles USING (course, account)
WHERE moment <= (FROM roster_time)
GROUP BY course, account, moment, roles_before
WINDOW so_far AS (PARTITION BY course, account ORDER BY moment)
