-- One row per row of `read_events` that adds something to the source's history.
-- Most tables give their rows no `key`. Those of one student, course and second are then told apart
-- by their running total within their file, and not by their kind, which a new setting may change.
-- So identical rows in one file all count, files that overlap add only
-- what is new, and a day's total that has grown adds the difference. An event that comes back after it
-- was voided needs a new id, which the number of voids gives it.
-- Takes: read_events, $afresh, $source.
SET VARIABLE stored_source = if($afresh, NULL, $source::VARCHAR);

WITH voided AS (
    SELECT object_id AS event_id, true AS is_voided
    FROM (
        SELECT source, event_name, object_id FROM history.events
        UNION ALL SELECT source, event_name, object_id FROM staged.events
    )
    WHERE source = getvariable('stored_source') AND event_name = 'voided'
    GROUP BY ALL
),
stored AS (
    SELECT
        hash(lms_course_id, lms_user_id, occurred_at, NULL::VARCHAR) AS likeness,
        sum(clicks) FILTER (is_voided IS NULL) AS stored_total,
        nullif(count(is_voided), 0) AS voids
    FROM history.events
    LEFT JOIN voided USING (event_id)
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
    * EXCLUDE (key, is_absent, likeness, total, stored_total, voids, is_empty),
    event_digest(coalesce(
        key, concat(lms_course_id, '|', lms_user_id, '|', occurred_at, '|', if(is_empty, 0, total), if(is_empty, NULL, '|' || voids))
    )) AS event_id
FROM topped_up
WHERE clicks > 0 OR is_empty
UNION ALL BY NAME
SELECT file, row, problem FROM read_events WHERE problem IS NOT NULL
