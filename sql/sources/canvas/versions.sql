-- One row per version of a row in canvas_cells, the snapshot and increments of one table.
-- A deletion has only its key, so it marks the last version before it as deleted. A higher `age` is older.
-- Takes: canvas_cells.
WITH ranked AS (
    SELECT
        *,
        action IS NOT DISTINCT FROM 'D' AS is_deletion,
        NOT is_deletion AND count_if(NOT is_deletion) OVER newest_first = 1 AS is_latest,
        is_latest AND first_value(is_deletion) OVER newest_first AS is_gone,
        first_value(ts) OVER newest_first AS last_ts,
        row_number() OVER newest_first AS age
    FROM canvas_cells
    WHERE problem IS NULL
    WINDOW newest_first AS (
        PARTITION BY id ORDER BY ts DESC NULLS LAST, updated_at DESC NULLS LAST, file DESC, row DESC
        ROWS UNBOUNDED PRECEDING
    )
)
SELECT * EXCLUDE (problem, action, is_deletion, is_gone, last_ts) REPLACE (
    if(is_gone, 'deleted', lower(workflow_state)) AS workflow_state,
    if(is_gone, last_ts, coalesce(updated_at, ts)) AS updated_at
)
FROM ranked
WHERE NOT is_deletion
