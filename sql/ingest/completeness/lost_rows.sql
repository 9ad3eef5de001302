-- One row per table in `tables` and running course: its rows in the last good version, and how many
-- of them `counts` lacks for no reason that `deletions` gives. Rows of no course count together.
-- A table that is no smaller than before has not been cut, whatever else has happened to it.
-- Takes: tables, counts, deletions, $today.
WITH smaller AS (
    SELECT source, table_name, accounts_for_deletions, replaces_history
    FROM tables
    JOIN (SELECT source, table_name, sum(rows) AS before FROM last_good_tables GROUP BY ALL) USING (source, table_name)
    LEFT JOIN (SELECT source, table_name, sum(rows) AS now FROM counts GROUP BY ALL) USING (source, table_name)
    WHERE coalesce(now, 0) < before
),
compared AS (
    SELECT good.*, accounts_for_deletions, greatest(good.rows - coalesce(counts.rows, 0), 0) AS fewer
    FROM last_good_tables AS good
    JOIN smaller USING (source, table_name)
    LEFT JOIN (FROM counts SEMI JOIN smaller USING (source, table_name)) AS counts
        ON counts.source = good.source AND counts.table_name = good.table_name
        AND counts.lms_course_id IS NOT DISTINCT FROM good.lms_course_id
        AND counts.lms_user_id IS NOT DISTINCT FROM good.lms_user_id
    WHERE replaces_history OR good.lms_course_id IS NULL
        OR good.course_id IN (SELECT course_id FROM courses WHERE end_date >= $today)
),
unexplained AS (
    SELECT source, table_name, course_id, sum(fewer) AS lost
    FROM compared
    WHERE fewer > 0 AND NOT EXISTS (
        FROM deletions
        WHERE deletions.source = compared.source AND deletions.table_name = compared.table_name
            AND coalesce(deletions.lms_course_id = compared.lms_course_id, true)
            AND (deletions.lms_user_id IS NULL OR deletions.lms_user_id = compared.lms_user_id)
    )
    GROUP BY ALL
)
SELECT source, table_name, course_id, accounts_for_deletions, sum(rows)::BIGINT AS rows, sum(lost)::BIGINT AS lost
FROM (
    SELECT source, table_name, course_id, rows, 0 AS lost FROM compared
    UNION ALL
    SELECT source, table_name, course_id, 0, lost FROM unexplained
)
JOIN smaller USING (source, table_name)
GROUP BY ALL
