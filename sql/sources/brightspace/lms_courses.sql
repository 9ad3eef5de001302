-- One row per course offering. A course that only a file since gone had told of stays as it was stored.
-- Takes: d2l_units, $source, $is_whole.
WITH stored AS (
    SELECT lms_course_id, code, starts_at, ends_at
    FROM history.lms_courses
    WHERE source = $source AND NOT $is_whole
    QUALIFY last_read = max(last_read) OVER ()
),
stated AS (
    FROM d2l_units WHERE is_latest AND (is_new OR OrgUnitId NOT IN (SELECT lms_course_id FROM stored))
)
SELECT file, row, OrgUnitId AS lms_course_id, coalesce(Code, OrgUnitId) AS code, StartDate AS starts_at, EndDate AS ends_at
FROM stated
WHERE (OrgUnitTypeId = 3 OR lower(Type) = 'course offering') AND IsDeleted IS NOT TRUE
UNION ALL BY NAME
FROM stored WHERE lms_course_id NOT IN (SELECT OrgUnitId FROM stated)
