-- One row per course, student and day on which an activity source enrolled or unenrolled them.
-- Accounts are joined first and apart: by source alone, every one meets every course.
WITH account_changes AS MATERIALIZED (
    SELECT
        source, lms_course_id, student_id, local_date(changed_at) AS date,
        arg_max(enrolled, 2 * changed_at + enrolled::INTEGER) AS enrolled
    FROM history.lms_enrolments
    JOIN accounts USING (source, lms_user_id)
    GROUP BY source, lms_course_id, lms_user_id, student_id, date
)
SELECT course_id, student_id, has_registrar, date, bool_or(enrolled) AS enrolled
FROM account_changes
JOIN course_links USING (source, lms_course_id)
JOIN courses USING (course_id)
-- Clearing a course out at its end is housekeeping, not withdrawal.
WHERE if(enrolled, date <= end_date AND NOT has_registrar, date < end_date) AND NOT is_shared
GROUP BY ALL
