-- One row per change in somebody's place in a course, with whether they are a student of it.
-- A merge empties a course, whose students from then on come and go in the one that it joined.
-- Takes: d2l_rolls, d2l_courses, d2l_merged, student_roles.
WITH own AS (
    SELECT d2l_rolls.*
    FROM d2l_rolls
    LEFT JOIN d2l_merged ON child_course_id = OrgUnitId
    WHERE is_in OR began_at IS NULL OR EnrollmentDate < began_at
),
moved AS (
    SELECT parents.* REPLACE (child_course_id AS OrgUnitId)
    FROM d2l_rolls AS parents
    JOIN d2l_merged ON lms_course_id = OrgUnitId AND EnrollmentDate >= began_at
    WHERE (child_course_id, UserId) IN (SELECT OrgUnitId, UserId FROM own)
)
SELECT
    file, row, OrgUnitId AS lms_course_id, 'user:' || UserId AS lms_user_id, EnrollmentDate AS changed_at,
    is_in AND is_student IS TRUE AS enrolled, NULL::BIGINT AS guess, enrolled AS is_news
FROM (FROM own UNION ALL FROM moved)
LEFT JOIN (SELECT role, true AS is_student FROM student_roles) USING (role)
WHERE OrgUnitId IN (SELECT lms_course_id FROM d2l_courses)
