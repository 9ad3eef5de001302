-- One row per course that has changed or gone, with the days on which a class was at work in it.
-- A teacher who prepares it, or someone who looks in, does not make a class.
WITH changed AS (
    SELECT source, lms_course_id
    FROM history.lms_courses
    GROUP BY source, lms_course_id
    QUALIFY count(*) > 1 OR max(last_read) < max(max(last_read)) OVER (PARTITION BY source)
),
visits AS (
    SELECT source, lms_course_id, lms_user_id, date
    FROM lms_days
    SEMI JOIN changed USING (source, lms_course_id)
    WHERE exclusion IS NULL
    QUALIFY NOT bool_or(staff_only) OVER (PARTITION BY source, lms_course_id, lms_user_id)
),
busy AS (
    SELECT source, lms_course_id, date
    FROM visits
    GROUP BY source, lms_course_id, date
    QUALIFY count(*) >= least(3, max(count(*)) OVER (PARTITION BY source, lms_course_id) / 2)
)
SELECT source, lms_course_id, list(date) AS days FROM busy GROUP BY ALL
