-- One row per wanted course and teaching week that had ended by $as_of: its students who were enrolled
-- all week and can be seen on the platform, and how many of them were active.
-- A week with a gap in the feed, or with no activity at all, says nothing of the students and has no row.
-- Of a course that has not finished, only the last such week is wanted.
-- Takes: wanted, members, $as_of.
WITH weeks AS (
    SELECT course_id, (planned_day + 6) // 7 AS week, list(date) AS dates, min(date) AS first_day, max(date) AS last_day
    FROM course_days
    JOIN (FROM wanted JOIN courses USING (course_id) WHERE logs_complete AND NOT is_rolling(end_date)) USING (course_id)
    WHERE date <= $as_of AND NOT is_break
    GROUP BY course_id, week, end_date
    HAVING count(*) = 7 AND NOT bool_or(is_gap)
    QUALIFY end_date < $as_of OR week = max(week) OVER (PARTITION BY course_id)
),
visits AS (
    SELECT DISTINCT course_id, student_id, week, true AS is_active
    FROM daily_activity
    JOIN (SELECT course_id, week, unnest(dates) AS date FROM weeks) USING (course_id, date)
)
SELECT course_id, week, count(*)::INTEGER AS seen, count(is_active)::INTEGER AS active
FROM members
JOIN weeks USING (course_id)
LEFT JOIN visits USING (course_id, student_id, week)
WHERE enrolled_on <= first_day AND left_on > last_day
GROUP BY ALL
HAVING active > 0
