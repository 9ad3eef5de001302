-- One row, with two files of `read_events` that give a student different counts of one kind at one time,
-- or none. A row with no kind may be of any. Among files whose names differ only in figures, each one's
-- first and last days are left out, since an export may have only part of them.
-- Takes: read_events.
WITH labelled AS (
    SELECT
        file, lms_course_id, lms_user_id, occurred_at, clicks,
        if(bool_or(label IS NULL) OVER (PARTITION BY lms_course_id, lms_user_id, occurred_at), NULL, label) AS label
    FROM read_events
    WHERE problem IS NULL AND clicks > 0
),
totals AS (
    SELECT file, lms_course_id, lms_user_id, occurred_at, label, sum(clicks) AS total FROM labelled GROUP BY ALL
),
spans AS (
    SELECT
        file, regexp_replace(lower(file), '[^\pL]', '', 'g') AS series, min(occurred_at) AS first_at,
        max(occurred_at) AS last_at
    FROM totals
    GROUP BY file
)
SELECT arg_min(file, total) AS smaller, arg_max(file, total) AS larger
FROM (SELECT *, occurred_at BETWEEN first_at + 86400 AND last_at - 86400 AS is_whole FROM totals JOIN spans USING (file))
GROUP BY lms_course_id, lms_user_id, occurred_at, label
HAVING min(total) FILTER (is_whole) < max(total) FILTER (is_whole) OR (min(total) < max(total) AND min(series) < max(series))
ORDER BY ALL
LIMIT 1
