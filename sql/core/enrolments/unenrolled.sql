-- The rows of `versions`, cut wherever the activity source unenrolled a student whom the registrar
-- still lists, or took them back.
-- Takes: versions, lms_changes.
WITH turns AS (
    SELECT course_id, student_id, date, enrolled
    FROM lms_changes
    WHERE has_registrar AND (enrolled OR NOT suspended)
    QUALIFY enrolled <> lag(enrolled, 1, true) OVER (PARTITION BY course_id, student_id ORDER BY date)
),
-- Most of a class does not leave in one day. That is the platform closing or clearing the course.
clearances AS (
    SELECT course_id, date
    FROM (SELECT course_id, date, count(*) AS leavers FROM turns WHERE NOT enrolled GROUP BY ALL)
    JOIN versions USING (course_id)
    WHERE leavers >= 5 AND state = 'enrolled' AND known_from <= date AND date < known_until
    GROUP BY course_id, date, leavers
    HAVING 2 * leavers > count(*)
),
periods AS (
    SELECT
        course_id, student_id, date AS since,
        lead(date, 1, DATE '9999-12-31') OVER (PARTITION BY course_id, student_id ORDER BY date) AS until,
        if(enrolled, NULL, date) AS unenrolled_on
    FROM (
        FROM turns WHERE enrolled OR (course_id, date) NOT IN (SELECT (course_id, date) FROM clearances)
        UNION ALL
        SELECT DISTINCT course_id, student_id, DATE '0001-01-01', true FROM turns
    )
)
SELECT
    versions.* REPLACE (greatest(known_from, since) AS known_from, least(known_until, until) AS known_until),
    unenrolled_on
FROM versions
LEFT JOIN periods
    ON periods.course_id = versions.course_id AND periods.student_id = versions.student_id
    AND state = 'enrolled' AND passed IS NULL AND since < known_until AND known_from < until
