DELETE FROM first_activity;
INSERT INTO first_activity
SELECT course_id, min(greatest(date, first_known))
FROM daily_activity
JOIN (SELECT DISTINCT course_id, student_id, first_known, start_date FROM members) USING (course_id, student_id)
WHERE date >= start_date
GROUP BY course_id;
