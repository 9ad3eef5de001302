-- One row per course whose students were moved into another, with when that job began.
-- Takes: d2l_merges.
WITH jobs AS (
    SELECT
        file, row, OriginalTargetOrgUnitId::VARCHAR AS lms_course_id, OriginalSourceOrgUnitId::VARCHAR AS child_course_id,
        lower(JobType) = 'merge' AS is_merge, lower(Status) AS status, Timestamp,
        min(Timestamp) OVER (PARTITION BY BatchId, OriginalSourceOrgUnitId) AS began_at
    FROM d2l_merges
)
SELECT file, row, lms_course_id, child_course_id, began_at
FROM jobs
WHERE starts_with(status, 'completed')
QUALIFY row_number() OVER (PARTITION BY child_course_id ORDER BY Timestamp DESC) = 1 AND is_merge
