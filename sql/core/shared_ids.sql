-- One row per source in which several accounts bear one student's id, and were in use at the same time.
WITH spans AS (
    SELECT source, student_id, min(date) AS first_day, max(date) AS last_day
    FROM (FROM accounts WHERE known_until = DATE '9999-12-31' QUALIFY count(*) OVER (PARTITION BY source, student_id) > 1)
    JOIN lms_days USING (source, lms_user_id)
    WHERE first_at BETWEEN from_read AND to_read
    GROUP BY source, student_id, lms_user_id, from_read
    QUALIFY first_day < lag(last_day) OVER (PARTITION BY source, student_id ORDER BY first_day)
)
SELECT source, count(DISTINCT student_id) AS students FROM spans GROUP BY source ORDER BY source
