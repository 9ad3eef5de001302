-- One row per version of a student's result for a numeric, pass-or-fail or selectbox grade item.
-- The other types are text, formulas, categories and final grades.
-- A student whose results in a course are all deleted has left it, unless the roll says otherwise, and
-- leaving takes nothing back.
-- Takes: d2l_results, d2l_items, d2l_rolls.
WITH members AS (
    SELECT OrgUnitId, UserId, arg_max(is_in, EnrollmentDate) AS is_member FROM d2l_rolls GROUP BY ALL
),
results AS (
    SELECT
        *,
        bool_and(IsDeleted IS TRUE) FILTER (is_latest) OVER (PARTITION BY OrgUnitId, UserId) AND is_member IS NOT TRUE AS has_left,
        IsDeleted IS TRUE AND NOT has_left AS is_cleared
    FROM d2l_results
    LEFT JOIN members USING (OrgUnitId, UserId)
    WHERE stands
    QUALIFY NOT (has_left AND IsDeleted IS TRUE) OR turn = min(turn) OVER (PARTITION BY row_key)
),
items AS (
    SELECT GradeObjectId, StartDate AS shown_from, if(IsDeleted, coalesce(DeletedDate, known_at), NULL) AS gone_at
    FROM d2l_items
    WHERE is_latest AND GradeObjectTypeId <= 3
)
SELECT
    file, row, GradeObjectId, OrgUnitId, UserId, turn, gone_at,
    if(known_at = 0, seen_at, known_at) AS marked_at,
    IsExempt AND NOT is_cleared AS is_exempt,
    -- Bonus points on a small item can be many times its full marks.
    CASE WHEN IsReleased IS NOT FALSE AND IsExempt IS NOT TRUE AND NOT is_cleared AND PointsNumerator IS NOT NULL AND PointsDenominator > 0
        THEN least(greatest(PointsNumerator / PointsDenominator, -1), 2)
    END AS score,
    IsReleased IS FALSE AND PointsNumerator IS NOT NULL AS is_withheld,
    score IS NULL OR IsReleased IS NOT NULL OR GradeReleasedDate IS NOT NULL AS release_known,
    if(score IS NULL, marked_at, greatest(marked_at, GradeReleasedDate, shown_from)) AS shown_at
FROM results
JOIN items USING (GradeObjectId)
