-- One row per snapshot and student enrolled on that date, active or not.
-- A day in a break shares the number of the last teaching day before it, and so makes that day
-- active. Students who cannot be seen in the activity source have NULLs, not zeros.
-- With rolling starts, a student's days are counted from `origin`, the last before they enrolled.
-- Takes: snapshots.
WITH clocked AS (
    SELECT course_id, as_of, teaching_day AS duration, on_lms, is_rolling(end_date) AS is_rolling
    FROM snapshots
    JOIN courses USING (course_id)
    JOIN course_days USING (course_id)
    WHERE date = as_of
),
spans AS (
    SELECT course_id, max(as_of) AS last_as_of FROM snapshots GROUP BY course_id
),
days AS (
    SELECT course_id, date, teaching_day FROM course_days JOIN spans USING (course_id) WHERE date <= last_as_of
),
visits AS (
    SELECT course_id, student_id, date, teaching_day, clicks, shared_day
    FROM daily_activity
    JOIN (SELECT *, count(*) OVER (PARTITION BY course_id, teaching_day) > 1 AS shared_day FROM days)
        USING (course_id, date)
),
enrolled AS (
    SELECT
        clocked.* EXCLUDE (on_lms),
        student_id,
        enrolled_on,
        coalesce(eve.teaching_day, 0) AS days_before,
        if(is_rolling, days_before, 0) AS origin,
        if(is_rolling, enrolled_on, DATE '0001-01-01') AS counts_from,
        on_lms AND has_account AS is_seen,
        CASE
            WHEN passed IS NOT NULL THEN 'has_result'
            WHEN NOT on_lms THEN 'course_not_on_lms'
            WHEN unenrolled_on IS NOT NULL THEN 'unenrolled_on_lms'
            WHEN NOT has_account OR is_suspended THEN 'no_lms_account'
            ELSE 'scored'
        END AS status
    FROM clocked
    JOIN enrolments USING (course_id)
    LEFT JOIN days AS eve ON eve.course_id = clocked.course_id AND eve.date = enrolled_on - 1
    WHERE known_from <= as_of AND as_of < known_until AND state = 'enrolled' AND enrolled_on <= as_of
),
activity AS (
    SELECT
        course_id, as_of, student_id,
        -- Only the few days next to a break need the dearer count of distinct values.
        count(*) FILTER (teaching_day > origin AND NOT shared_day) AS own_days,
        max(teaching_day - origin) AS recency,
        sum(clicks) AS clicks,
        max(date) AS last_active_date
    FROM visits
    JOIN enrolled USING (course_id, student_id)
    WHERE date BETWEEN counts_from AND as_of
    GROUP BY ALL
),
around_breaks AS (
    SELECT course_id, as_of, student_id, count(DISTINCT teaching_day) AS shared_days
    FROM visits
    JOIN enrolled USING (course_id, student_id)
    WHERE shared_day AND date BETWEEN counts_from AND as_of AND teaching_day > origin
    GROUP BY ALL
)
SELECT
    course_id,
    as_of,
    student_id,
    status,
    enrolled_on,
    is_rolling,
    days_before - origin AS first_day,
    if(is_seen, coalesce(own_days, 0) + coalesce(shared_days, 0), NULL)::INTEGER AS frequency,
    if(is_seen, coalesce(recency, 0), NULL) AS recency,
    duration - origin AS duration,
    if(is_seen, enrolled.duration - origin - coalesce(recency, 0), NULL) AS days_since_active,
    if(is_seen, coalesce(clicks, 0), NULL)::BIGINT AS clicks,
    if(is_seen, last_active_date, NULL) AS last_active_date
FROM enrolled
LEFT JOIN activity USING (course_id, as_of, student_id)
LEFT JOIN around_breaks USING (course_id, as_of, student_id)
ORDER BY course_id, as_of, student_id
