-- The rows of published.daily_activity.
CREATE OR REPLACE TEMP VIEW fresh AS
SELECT course_id, student_id, date, clicks
FROM daily_activity
JOIN published_students USING (course_id, student_id)
WHERE date BETWEEN start_date AND horizon AND date >= (SELECT min(start_date) FROM published_students);
