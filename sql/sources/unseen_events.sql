-- One row per row of `read_events` that adds something to the source's history.
-- Most tables give their rows no `key`. Those of one student, course and second are then told apart
-- by their running total within their file, and not by their kind, which a new setting may change.
-- So identical rows in one file all count, files that overlap add only
-- what is new, and a day's total that has grown adds the difference.
SET VARIABLE stored_source = if($afresh, NULL, $source::VARCHAR);

WITH stored AS (
    SELECT hash(lms_course_id, lms_user_id, occurred_at, NULL::VARCHAR) AS likeness, sum(clicks) AS stored_total
    FROM history.events
    WHERE source = getvariable('stored_source')
        AND occurred_at BETWEEN (SELECT min(occurred_at) FROM read_events) AND (SELECT max(occurred_at) FROM read_events)
    GROUP BY likeness
),
totalled AS (
    SELECT
        *,
        hash(lms_course_id, lms_user_id, occurred_at, key) AS likeness,
        sum(clicks) OVER (PARTITION BY likeness, file ORDER BY row ROWS UNBOUNDED PRECEDING) AS total
    FROM read_events
    WHERE problem IS NULL
),
topped_up AS (
    SELECT * REPLACE (
        greatest(0, total - greatest(0, stored_total, lag(total) OVER (PARTITION BY likeness ORDER BY total, clicks DESC))) AS clicks
    ), clicks = 0 AS is_empty
    FROM totalled
    LEFT JOIN stored USING (likeness)
)
SELECT
    * EXCLUDE (key, likeness, total, stored_total, is_empty),
    event_digest(coalesce(
        key, concat(lms_course_id, '|', lms_user_id, '|', occurred_at, '|', if(is_empty, 0, total))
    )) AS event_id
FROM topped_up
WHERE clicks > 0 OR is_empty
UNION ALL BY NAME
SELECT file, row, problem FROM read_events WHERE problem IS NOT NULL
