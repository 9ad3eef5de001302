-- One row per course in `sought` and course in an activity source where its class was at work, before
-- any that it has in `known`: half of the roll came, and they were half of those who did. A course
-- whose students do their work in another is judged by that one.
-- Takes: sought, known.
WITH windows AS (
    SELECT course_id, start_date, least(end_date, min(date) FILTER (date >= start_date) - 1) AS last_day
    FROM sought
    LEFT JOIN (FROM known JOIN lms_days USING (source, lms_course_id) WHERE exclusion IS NULL) USING (course_id)
    WHERE end_date >= (SELECT min(date) FROM source_days)
    GROUP BY course_id, start_date, end_date
),
rolls AS (
    SELECT *, count(*) OVER (PARTITION BY course_id) AS students
    FROM (
        SELECT course_id, loose(student_id) AS id FROM history.records SEMI JOIN sought USING (course_id)
        UNION
        SELECT course_id, loose(student_id) FROM published.student_scores SEMI JOIN sought USING (course_id)
    )
),
bearers AS (
    SELECT source, lms_user_id, loose(student_id) AS id FROM history.lms_users
    UNION
    SELECT source, lms_user_id, loose(lms_user_id)
    FROM (
        SELECT DISTINCT source, lms_user_id
        FROM lms_days
        SEMI JOIN (SELECT source FROM source_days EXCEPT SELECT source FROM history.lms_users) USING (source)
    )
),
roll_accounts AS MATERIALIZED (
    FROM rolls JOIN bearers USING (id) JOIN windows USING (course_id)
),
attended AS (
    SELECT course_id, source, lms_course_id, start_date, last_day, count(DISTINCT id) AS came
    FROM roll_accounts
    JOIN lms_days USING (source, lms_user_id)
    WHERE exclusion IS NULL AND date BETWEEN start_date AND last_day
    GROUP BY course_id, source, lms_course_id, start_date, last_day, students
    HAVING 2 * came >= students
)
SELECT course_id, source, lms_course_id
FROM attended
JOIN lms_days USING (source, lms_course_id)
WHERE exclusion IS NULL AND date BETWEEN start_date AND last_day
GROUP BY course_id, source, lms_course_id, came
HAVING 2 * came >= count(DISTINCT lms_user_id) - count(DISTINCT lms_user_id) FILTER (staff_only)
UNION
SELECT course_id, source, child_course_id FROM attended JOIN history.lms_links USING (source, lms_course_id)
ORDER BY ALL
