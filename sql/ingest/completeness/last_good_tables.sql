-- Makes `counts` the last good version of the tables in `tables`. Accounts are kept only where a
-- later loss of their rows could matter: in a course that has not ended, or in no course.
DELETE FROM last_good_tables WHERE (source, table_name) IN (SELECT source, table_name FROM tables);

INSERT INTO last_good_tables BY NAME
WITH unfinished AS (
    SELECT source, lms_course_id, arg_max(course_id, (end_date, course_id)) AS course_id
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
    sum(rows) AS rows
FROM counts
LEFT JOIN unfinished USING (source, lms_course_id)
ANTI JOIN forgotten ON forgotten.source = counts.source AND digest = sha256(counts.lms_user_id)
GROUP BY ALL;
