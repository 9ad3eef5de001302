-- Makes `counts` the last good version of the tables in `tables`. Accounts are kept only where a
-- later loss of their rows could matter: in a course that has not ended, or in no course.
-- Takes: counts, tables, $today.
CREATE TEMP TABLE good AS
WITH unfinished AS (
    SELECT source, lms_course_id, true AS by_account, arg_max(course_id, (end_date, course_id)) AS course_id
    FROM course_links
    JOIN courses USING (course_id)
    WHERE end_date >= $today
    GROUP BY ALL
)
SELECT
    source,
    table_name,
    lms_course_id,
    course_id,
    if(course_id IS NOT NULL OR lms_course_id IS NULL, counts.lms_user_id, NULL) AS lms_user_id,
    sum(rows)::BIGINT AS rows
FROM counts
LEFT JOIN unfinished USING (source, lms_course_id, by_account)
ANTI JOIN forgotten ON forgotten.source = counts.source AND digest = sha256(counts.lms_user_id)
GROUP BY ALL;

-- Most courses are as they were in most tables, and writing them again would take a second.
CREATE TEMP TABLE outdated AS
SELECT source, table_name, lms_course_id
FROM (
    SELECT *, 1 AS side FROM good
    UNION ALL BY NAME
    SELECT *, -1 AS side FROM last_good_tables SEMI JOIN tables USING (source, table_name)
)
GROUP BY ALL
HAVING sum(side * hash(hash(course_id, lms_user_id, rows))::HUGEINT) != 0;

DELETE FROM last_good_tables AS old
USING outdated
WHERE old.source = outdated.source AND old.table_name = outdated.table_name
    AND old.lms_course_id IS NOT DISTINCT FROM outdated.lms_course_id;

INSERT INTO last_good_tables BY NAME
FROM good
SEMI JOIN outdated
    ON good.source = outdated.source AND good.table_name = outdated.table_name
    AND good.lms_course_id IS NOT DISTINCT FROM outdated.lms_course_id;

DROP TABLE good;
DROP TABLE outdated;
