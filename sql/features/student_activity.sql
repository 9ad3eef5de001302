-- One row per row of `students`: how much, how lately and how widely each has been active.
-- A day's age is in teaching days, so a break empties no window. In the fast and slow sums, a day's
-- weight halves every 5 and 20 days. Every sum is of whole numbers, since a floating-point sum
-- would change with the order in which threads finish.
-- Takes: students.
WITH classes AS (
    SELECT DISTINCT course_id, as_of, duration FROM students
),
dates AS (
    SELECT DISTINCT course_id, date FROM daily_activity SEMI JOIN classes USING (course_id)
),
last_minutes AS (
    SELECT DISTINCT course_id, as_of, due_on - days_left::INTEGER AS date, true AS is_last_minute
    FROM classes
    JOIN assessments USING (course_id)
    CROSS JOIN range(4) AS countdown(days_left)
    WHERE student_id IS NULL AND due_on <= as_of AND known_from <= as_of AND as_of < known_until
),
days AS (
    SELECT
        course_id,
        as_of,
        date,
        teaching_day IS NULL AS before_start,
        is_last_minute,
        CASE WHEN teaching_day > 0 THEN duration - teaching_day END AS age,
        CASE WHEN age < 28 THEN 1 << age ELSE 0 END AS day_bit,
        CASE WHEN age < 7 * 62 THEN 1::BIGINT << (age // 7) ELSE 0 END AS week_bit,
        round(1000 * 0.5 ** (age / 5))::INTEGER AS fast_weight,
        round(1000 * 0.5 ** (age / 20))::INTEGER AS slow_weight
    FROM classes
    JOIN dates USING (course_id)
    LEFT JOIN course_days USING (course_id, date)
    LEFT JOIN last_minutes USING (course_id, as_of, date)
    WHERE date <= as_of
),
totals AS (
    SELECT
        course_id,
        as_of,
        student_id,
        bit_or(day_bit) AS recent_days,
        bit_count(bit_or(week_bit)) AS active_weeks,
        count(*) FILTER (before_start) AS days_before_start,
        sum(clicks) FILTER (age < 7) AS clicks_7d,
        sum(clicks) FILTER (age < 28) AS clicks_28d,
        sum(fast_weight) AS days_fast,
        sum(slow_weight) AS days_slow,
        sum(fast_weight * round(10 * ln(1 + clicks))::INTEGER) AS effort_fast,
        sum(slow_weight * round(10 * ln(1 + clicks))::INTEGER) AS effort_slow,
        sum(slow_weight::BIGINT * objects) AS objects_slow,
        sum(slow_weight) FILTER (is_last_minute) AS last_minute_days_slow,
        max(objects) AS most_objects,
        sum(home_clicks) FILTER (NOT before_start) AS home_clicks,
        sum(content_clicks) FILTER (NOT before_start) AS content_clicks,
        sum(forum_clicks) FILTER (NOT before_start) AS forum_clicks,
        count(*) FILTER (content_clicks > 0 AND NOT before_start) AS content_days,
        sum(slow_weight) FILTER (content_clicks > 0) AS content_days_slow,
        sum(slow_weight) FILTER (forum_clicks > 0) AS forum_days_slow,
        sum(slow_weight) FILTER (quiz_clicks + assignment_clicks > 0) AS work_days_slow
    FROM daily_activity
    JOIN days USING (course_id, date)
    GROUP BY ALL
)
SELECT
    course_id,
    as_of,
    student_id,
    bit_count(coalesce(recent_days, 0) & 127)::INTEGER AS active_days_7d,
    bit_count(coalesce(recent_days, 0) & 16383)::INTEGER AS active_days_14d,
    bit_count(coalesce(recent_days, 0))::INTEGER AS active_days_28d,
    coalesce(COLUMNS(totals.* EXCLUDE (course_id, as_of, student_id, recent_days)), 0)::BIGINT
FROM students
LEFT JOIN totals USING (course_id, as_of, student_id)
