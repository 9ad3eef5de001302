-- One row per piece of work and change in whether its column of the gradebook is hidden.
-- Nothing tells of the time before its first version in sight, so that version holds from time 0.
-- Takes: mark_items, moodle_grade_items_history.
WITH past AS (
    SELECT oldid AS itemid, timemodified AS since, hidden, coalesce(id, 0) AS position
    FROM moodle_grade_items_history
    WHERE timemodified > 0 AND hidden IS NOT NULL
),
today AS (
    SELECT itemid, greatest(edited, max(since), 1) AS since, mark_items.hidden, NULL AS position
    FROM mark_items
    LEFT JOIN past USING (itemid)
    GROUP BY itemid, edited, mark_items.hidden
),
versions AS (
    SELECT DISTINCT ON (itemid, since) itemid, since, coalesce(hidden, 0) AS hidden
    FROM (FROM past UNION ALL FROM today)
    ORDER BY position DESC NULLS FIRST
)
SELECT assessment_id, since, hiding.hidden
FROM (
    FROM versions
    UNION ALL
    SELECT itemid, 0, arg_min(hidden, since) FROM versions GROUP BY itemid
) AS hiding
JOIN mark_items USING (itemid)
-- With no history, the last edit is the only time at which a hidden column can have been shown.
QUALIFY hiding.hidden IS DISTINCT FROM lag(hiding.hidden) OVER (PARTITION BY itemid ORDER BY since)
    OR since = edited AND itemid NOT IN (SELECT itemid FROM past)
