-- One row per snapshot: the course's module and start, the share of its teaching days that has
-- passed, and whether its clock has stopped for a break or a gap.
-- Takes: snapshots.
WITH lengths AS (
    SELECT course_id, greatest(max(planned_day), 1) AS planned_days
    FROM course_days
    SEMI JOIN snapshots USING (course_id)
    GROUP BY course_id
)
SELECT
    course_id,
    as_of,
    module,
    start_date,
    planned_day / planned_days AS progress,
    teaching_day <= as_of - start_date AS has_paused
FROM snapshots
JOIN courses USING (course_id)
JOIN lengths USING (course_id)
JOIN course_days USING (course_id)
WHERE date = as_of
