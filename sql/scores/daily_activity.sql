-- Rewrites only the days of published.daily_activity that differ, which on most nights is one.
CREATE OR REPLACE TEMP TABLE students_at_horizon AS
SELECT course_id, student_id, start_date, $horizon::DATE AS horizon
FROM enrolments
JOIN courses USING (course_id)
WHERE known_from <= $horizon AND $horizon < known_until AND state <> 'staff';

CREATE OR REPLACE TEMP VIEW activity_to_publish AS
SELECT course_id, student_id, date, clicks
FROM daily_activity
JOIN students_at_horizon USING (course_id, student_id)
WHERE date BETWEEN start_date AND horizon;

CREATE OR REPLACE TEMP TABLE differing_days AS
SELECT date
FROM (
    SELECT date, hash(course_id, student_id, clicks)::HUGEINT AS digest FROM activity_to_publish
    UNION ALL
    SELECT date, -hash(course_id, student_id, clicks)::HUGEINT FROM published.daily_activity
)
GROUP BY date
HAVING sum(digest) <> 0;

DELETE FROM published.daily_activity WHERE date IN (FROM differing_days);

INSERT INTO published.daily_activity
FROM activity_to_publish
WHERE date IN (FROM differing_days)
ORDER BY date, course_id, student_id;
