-- The rows of enrolments for courses with no registrar: the activity source's own enrolments or,
-- lacking those too, whoever clicks.
-- Takes: members, lms_changes.
WITH visits AS NOT MATERIALIZED (
    FROM lms_days
    JOIN members USING (source, lms_course_id, lms_user_id)
    WHERE NOT has_registrar AND first_at BETWEEN from_read AND to_read AND date BETWEEN from_day AND to_day
),
clickers AS (
    SELECT
        course_id, student_id, start_date, end_date,
        min(date) FILTER (date >= start_date - 28) AS first_click,
        min(date) FILTER (staff_only) AS staff_from
    FROM visits
    ANTI JOIN (FROM course_links SEMI JOIN history.lms_enrolments USING (source)) USING (course_id)
    WHERE exclusion IS NULL AND date <= end_date
    GROUP BY ALL
),
-- A site with no roles takes someone off the roll on the day that they first act as staff.
acting_as_staff AS (
    SELECT DISTINCT course_id, student_id, date, true AS is_staff FROM visits WHERE staff_only
),
changes AS (
    SELECT
        course_id, student_id, date,
        CASE WHEN enrolled THEN 'enrolled' WHEN is_staff THEN 'staff' ELSE 'withdrawn' END AS state,
        date AS since
    FROM lms_changes
    LEFT JOIN acting_as_staff USING (course_id, student_id, date)
    WHERE NOT has_registrar
    QUALIFY enrolled <> lag(enrolled, 1, false) OVER (PARTITION BY course_id, student_id ORDER BY date)
    UNION ALL
    SELECT course_id, student_id, first_click, 'enrolled', if(is_rolling(end_date), first_click, least(first_click, start_date))
    FROM clickers
    WHERE first_click < coalesce(staff_from, DATE '9999-12-31')
    UNION ALL
    SELECT course_id, student_id, staff_from, 'staff', staff_from FROM clickers WHERE first_click < staff_from
)
SELECT
    course_id,
    student_id,
    date AS known_from,
    lead(date, 1, DATE '9999-12-31') OVER student AS known_until,
    state,
    true AS has_account,
    false AS is_suspended,
    min(since) OVER student AS enrolled_on,
    if(state = 'withdrawn', date, NULL) AS withdrawn_on,
    if(state = 'withdrawn', false, NULL) AS passed
FROM changes
WINDOW student AS (PARTITION BY course_id, student_id ORDER BY date)
