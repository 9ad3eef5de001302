-- One row per row of `enrolled`, with their active days in each of its course's last $weeks weeks,
-- and the median among those enrolled. A week begins on Monday, and the last may not be over.
-- Takes: enrolled, ids, $as_of, $weeks, $smallest.
WITH weeks AS (
    SELECT course_id, week, len([day FOR day IN break_days IF day BETWEEN week AND week + 6]) > 3 AS is_break
    FROM (
        SELECT course_id, start_date, break_days, date_trunc('week', $as_of::DATE)::DATE - 7 * unnest(range($weeks))::INTEGER AS week
        FROM courses
        SEMI JOIN enrolled USING (course_id)
    )
    WHERE week + 6 >= start_date
),
active AS (
    SELECT course_id, coalesce(newest_id, student_id) AS student_id, date_trunc('week', date)::DATE AS week, count(DISTINCT date) AS days
    FROM daily_activity
    LEFT JOIN ids USING (student_id)
    WHERE date BETWEEN $as_of - 7 * $weeks::INTEGER AND $as_of
    GROUP BY ALL
),
compared AS (
    SELECT
        course_id, student_id, week, is_break, coalesce(days, 0) AS own,
        if(count(*) OVER class >= $smallest, median(own) OVER class, NULL) AS middle
    FROM enrolled
    JOIN weeks USING (course_id)
    LEFT JOIN active USING (course_id, student_id, week)
    WINDOW class AS (PARTITION BY course_id, week)
)
SELECT course_id, student_id, list({'monday': week, 'is_break': is_break, 'own': own, 'middle': middle} ORDER BY week) AS weeks
FROM compared
GROUP BY ALL;
