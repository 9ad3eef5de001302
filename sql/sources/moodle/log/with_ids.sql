-- The rows of `extract`, a log. Those of a file without ids get one that is the same in every export.
-- Identical rows all count, so the id includes the row's place among its equals.
-- Takes: extract, part, $timezone, $abbreviations.
WITH keyed AS (
    SELECT
        *,
        concat_ws('|', cell_id(userid), cell_id(courseid), cell_seconds(timecreated, $timezone, $abbreviations), eventname)
            AS key
    FROM extract
)
SELECT * EXCLUDE (key) REPLACE (
    if(
        file IN (SELECT file FROM part WHERE has_ids),
        cell_integer(id),
        (md5_number_lower(key || '|' || row_number() OVER equals) >> 1)::BIGINT
    ) AS id
)
FROM keyed
WINDOW equals AS (PARTITION BY file, key ORDER BY dailyfrequency, origin, realuserid, anonymous)
