-- One row per event read for a `period` that adds something to the source's history.
-- Most tables give their rows no `key`. Those of one student, course and second are then told apart
-- by their running total within their file. So identical rows in one file all count, files that overlap
-- add only what is new, and a day's total that has grown adds the difference. Rows with an $ignored label
-- have a total of their own. A total can come again, as after a void, so an id also tells how many rows
-- were stored before it.
-- Where a source $has_several_files, their different kinds add up. Within one, a kind may have been renamed.
-- Takes: period, $source, $ignored, $has_several_files.
SET VARIABLE has_several_files = $has_several_files::BOOLEAN;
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
stored_events AS NOT MATERIALIZED (
    SELECT
        hash(lms_course_id, lms_user_id, occurred_at, NULL::VARCHAR) AS likeness,
        list_contains(getvariable('ignored'), label) IS TRUE AS is_ignored,
        if(is_voided, NULL, clicks) AS clicks,
        label,
        event_name
    FROM history.events
    LEFT JOIN voided USING (event_id)
    WHERE source = getvariable('stored_source')
        AND occurred_at BETWEEN (SELECT min(occurred_at) FROM period) AND (SELECT max(occurred_at) FROM period)
),
stored AS (
    SELECT
        likeness,
        sum(clicks) FILTER (NOT is_ignored) AS stored_total,
        sum(clicks) FILTER (is_ignored) AS ignored_total,
        count(*) AS stored_rows
    FROM stored_events
    GROUP BY likeness
),
sorted AS (
    SELECT *, list_contains(getvariable('ignored'), label) IS TRUE AS is_ignored FROM period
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
),
-- The same again for each kind, where files meet one another or stored rows.
shared AS (
    SELECT
        *,
        coalesce(if(is_ignored, ignored_total, stored_total), 0) AS total_before,
        sum(clicks) OVER (PARTITION BY likeness, is_ignored, label, file ORDER BY row ROWS UNBOUNDED PRECEDING) AS of_kind
    FROM totalled
    LEFT JOIN stored USING (likeness)
    WHERE getvariable('has_several_files') AND clicks > 0 AND likeness IN (
        SELECT likeness FROM totalled GROUP BY likeness HAVING count(label) > 0 AND (min(file) < max(file) OR likeness IN (SELECT likeness FROM stored))
    )
),
stored_kinds AS (
    -- Rows from before labels were kept may still have their kind's name.
    SELECT likeness, is_ignored, coalesce(label, left(sha256(lower(event_name)), 12)) AS label, sum(clicks) AS kind_before
    FROM stored_events
    SEMI JOIN shared USING (likeness)
    GROUP BY ALL
),
-- Stored clicks of no kind may be of any, and so may those beyond what a kind has now.
spare AS (
    SELECT likeness, is_ignored, sum(greatest(0, kind_before - if(label IS NULL, 0, most))) AS spare
    FROM stored_kinds
    LEFT JOIN (SELECT likeness, is_ignored, label, max(of_kind) AS most FROM shared GROUP BY ALL) USING (likeness, is_ignored, label)
    GROUP BY ALL
),
gains AS (
    SELECT
        * EXCLUDE (of_kind, kind_before),
        if(label IS NULL, 0, greatest(0, of_kind - greatest(
            0, kind_before, lag(of_kind) OVER (PARTITION BY likeness, is_ignored, label ORDER BY of_kind, file, row)
        ))) AS gain
    FROM shared
    LEFT JOIN stored_kinds USING (likeness, is_ignored, label)
),
by_kind AS (
    SELECT
        * EXCLUDE (spare),
        sum(gain) OVER (moment ORDER BY file, row ROWS UNBOUNDED PRECEDING) - coalesce(spare, 0) AS gained
    FROM gains
    LEFT JOIN spare USING (likeness, is_ignored)
    WINDOW moment AS (PARTITION BY likeness, is_ignored)
    QUALIFY sum(gain) OVER moment - coalesce(spare, 0) >= max(total) OVER moment - total_before
),
new AS (
    FROM topped_up WHERE is_empty OR (likeness, is_ignored) NOT IN (SELECT likeness, is_ignored FROM by_kind)
    UNION ALL BY NAME
    SELECT * EXCLUDE (gain, gained, total_before) REPLACE (least(gain, gained) AS clicks, total_before + gained AS total), false AS is_empty
    FROM by_kind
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
FROM new
WHERE clicks > 0 OR is_empty
UNION ALL BY NAME
SELECT file, row, problem FROM sorted WHERE problem IS NOT NULL AND NOT is_ignored
