-- One row per moment at which somebody joined or left a course or a group, which is an org unit too.
-- A new role is logged as a withdrawal and an enrolment in the same second.
-- Takes: d2l_enrolments, d2l_moves.
SELECT * EXCLUDE (LogId)
FROM (
    SELECT file, row, OrgUnitId, UserId, EnrollmentDate, RoleId::VARCHAR AS role, Action AS is_in, LogId FROM d2l_moves
    UNION ALL
    SELECT file, row, OrgUnitId, UserId, EnrollmentDate, coalesce(RoleId::VARCHAR, RoleName), true, NULL FROM d2l_enrolments
)
QUALIFY row_number() OVER (PARTITION BY OrgUnitId, UserId, EnrollmentDate ORDER BY LogId DESC NULLS LAST, is_in DESC, role) = 1
