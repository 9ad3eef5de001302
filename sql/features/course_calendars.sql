-- One row per wanted course, with its calendar as lists that start at day 0.
SELECT
    course_id,
    start_date,
    list(teaching_day ORDER BY date) AS teaching_day,
    list(planned_day ORDER BY date) AS planned_day
FROM course_days
JOIN courses USING (course_id)
SEMI JOIN wanted USING (course_id)
GROUP BY ALL
