-- One row per row of `read_events` that adds something to the source's history.
-- Most tables give their rows no `key`. Those of one student, course and second are then told apart
-- by their running total within their file, and not by their kind, whose name may change. So identical
-- rows in one file all count, files that overlap add only what is new, and a day's total that has grown
-- adds the difference. Rows with an $ignored label have a total of their own. A total can come again, as
-- after a void, so an id also tells how many rows were stored before it.
-- Takes: read_events, $source, $ignored.
SET VARIABLE stored_source = $source::VARCHAR;
SET VARIABLE ignored = $ignored::VARCHAR[];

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
        sum(clicks) FILTER (is_voided IS NULL AND NOT is_ignored) AS stored_total,
        sum(clicks) FILTER (is_voided IS NULL AND is_ignored) AS ignored_total,
        count(*) AS stored_rows
    FROM (SELECT *, list_contains(getvariable('ignored'), label) IS TRUE AS is_ignored FROM history.events)
    LEFT JOIN voided USING (event_id)
    WHERE source = getvariable('stored_source')
        AND occurred_at BETWEEN (SELECT min(occurred_at) FROM read_events) AND (SELECT max(occurred_at) FROM read_events)
    GROUP BY likeness
),
sorted AS (
    SELECT *, list_contains(getvariable('ignored'), label) IS TRUE AS is_ignored FROM read_events
),
totalled AS (
    SELECT
        *,
        hash(lms_course_id, lms_user_id, occurred_at, key) AS likeness,
        sum(clicks) OVER (PARTITION BY likeness, is_ignored, file ORDER BY row ROWS UNBOUNDED PRECEDING) AS total
    FROM sorted
    WHERE problem IS NULL
),
topped_up AS (
    SELECT * REPLACE (
        greatest(0, total - greatest(
            0, if(is_ignored, ignored_total, stored_total), lag(total) OVER (PARTITION BY likeness, is_ignored ORDER BY total, clicks DESC)
        )) AS clicks
    ), clicks = 0 AS is_empty
    FROM totalled
    LEFT JOIN stored USING (likeness)
)
SELECT
    * EXCLUDE (key, is_absent, likeness, total, stored_total, ignored_total, stored_rows, is_ignored, is_empty),
    event_digest(coalesce(
        key,
        concat(
            lms_course_id, '|', lms_user_id, '|', occurred_at, '|', if(is_empty, 0, total),
            if(is_empty, NULL, '|' || stored_rows), if(is_ignored, '|ignored', NULL)
        )
    )) AS event_id
FROM topped_up
WHERE clicks > 0 OR is_empty
UNION ALL BY NAME
SELECT file, row, problem FROM sorted WHERE problem IS NOT NULL AND NOT is_ignored
