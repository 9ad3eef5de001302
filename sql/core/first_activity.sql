-- Fills first_activity for the courses in `redone`, none of which starts before $first_day.
-- Takes: redone, $first_day.
DELETE FROM first_activity WHERE course_id IN (FROM redone);
INSERT INTO first_activity
WITH students AS (
    SELECT
        course_id, student_id, min(known_from) AS first_known,
        bool_or(known_until = DATE '9999-12-31' AND state IN ('enrolled', 'withdrawn')) AS is_on_roll
    FROM enrolments
    SEMI JOIN redone USING (course_id)
    GROUP BY ALL
),
first_days AS (
    SELECT course_id, student_id, min(date) AS first_day
    FROM daily_activity
    JOIN (FROM courses SEMI JOIN redone USING (course_id)) USING (course_id)
    WHERE date >= start_date AND date >= $first_day::DATE
    GROUP BY ALL
)
SELECT course_id, min(greatest(first_day, first_known)), count_if(is_on_roll)
FROM first_days
JOIN students USING (course_id, student_id)
GROUP BY course_id;
