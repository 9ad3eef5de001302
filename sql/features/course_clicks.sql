-- One row per student and day with activity in the wanted courses, from day 0 to `last_date`.
-- Takes: wanted.
WITH students AS (
    SELECT
        course_id,
        student_id,
        row_number() OVER (PARTITION BY course_id ORDER BY student_id) - 1 AS student
    FROM (SELECT DISTINCT course_id, student_id FROM enrolments SEMI JOIN wanted USING (course_id))
)
SELECT wanted.number, student::INTEGER AS student, (date - start_date)::INTEGER AS day, clicks
FROM daily_activity
JOIN students USING (course_id, student_id)
JOIN wanted USING (course_id)
JOIN courses USING (course_id)
WHERE date BETWEEN start_date AND least(end_date, last_date)
