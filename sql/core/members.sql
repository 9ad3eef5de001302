-- One row per account and course in which its work counts.
-- Students are tied to their accounts first: by source alone, every account meets every course.
WITH students_accounts AS MATERIALIZED (
    SELECT course_id, student_id, source, lms_user_id, first_known
    FROM (SELECT course_id, student_id, min(known_from) AS first_known FROM enrolments GROUP BY ALL)
    JOIN accounts USING (student_id)
)
SELECT course_id, student_id, source, lms_course_id, lms_user_id, priority, first_known, start_date, end_date
FROM students_accounts
JOIN courses USING (course_id)
JOIN course_links USING (course_id, source)
