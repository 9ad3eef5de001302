-- One row per wanted course, with its calendar as a list that starts at day 0.
-- Takes: wanted.
SELECT course_id, start_date, list(teaching_day ORDER BY date) AS teaching_day, is_rolling(end_date) AS is_rolling
FROM course_days
JOIN courses USING (course_id)
SEMI JOIN wanted USING (course_id)
GROUP BY ALL
