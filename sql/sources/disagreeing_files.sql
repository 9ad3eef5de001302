-- One row, with two files of `read_events` that give a student different counts of one kind at one time,
-- or none. A file's first and last days are left out, since an export may have only part of them.
-- Takes: read_events.
WITH totals AS (
    SELECT
        file, lms_course_id, lms_user_id, occurred_at, label, sum(clicks) AS total
    FROM read_events
    WHERE problem IS NULL AND clicks > 0
    GROUP BY file, lms_course_id, lms_user_id, occurred_at, label
),
spans AS (
    SELECT file, min(occurred_at) AS first_at, max(occurred_at) AS last_at FROM totals GROUP BY file
)
SELECT arg_min(file, total) AS smaller, arg_max(file, total) AS larger
FROM totals
JOIN spans USING (file)
WHERE occurred_at BETWEEN first_at + 86400 AND last_at - 86400
GROUP BY lms_course_id, lms_user_id, occurred_at, label
HAVING min(total) < max(total)
ORDER BY ALL
LIMIT 1
