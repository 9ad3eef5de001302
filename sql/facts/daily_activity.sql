-- Replaces some `days` of published.daily_activity.
-- Takes: days, students.
DELETE FROM published.daily_activity WHERE date IN (FROM days);
INSERT INTO published.daily_activity
SELECT course_id, student_id, date, clicks
FROM daily_activity
JOIN students USING (course_id, student_id)
WHERE date IN (FROM days) AND date >= start_date
ORDER BY date, course_id, student_id;
