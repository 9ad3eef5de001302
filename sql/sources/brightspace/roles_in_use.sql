-- One row per role that somebody has had in a course, with its name, or else its id.
-- Takes: d2l_rolls, d2l_courses, d2l_roles, d2l_enrolments.
WITH names AS (
    SELECT RoleId::VARCHAR AS role, arg_max(RoleName, seen_at) AS name
    FROM (SELECT RoleId, RoleName, seen_at FROM d2l_roles WHERE is_latest UNION SELECT RoleId, RoleName, seen_at FROM d2l_enrolments)
    GROUP BY RoleId
)
SELECT role, left(coalesce(name, role), 120) AS name
FROM (SELECT DISTINCT role FROM d2l_rolls WHERE role IS NOT NULL AND OrgUnitId IN (SELECT lms_course_id FROM d2l_courses))
LEFT JOIN names USING (role)
ORDER BY role
