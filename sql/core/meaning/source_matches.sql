-- One row: whether anything that $source had by $as_of belongs to a student of a course.
-- With a table of users, an account is enough: its student may not have come yet.
-- Takes: $source, $value_names, $as_of, $timezone.
WITH students AS NOT MATERIALIZED (
    SELECT lms_course_id, lms_user_id
    FROM course_links
    JOIN enrolments USING (course_id)
    JOIN accounts USING (source, student_id)
    WHERE source = $source AND known_from <= $as_of
),
dated AS (
    SELECT source, lms_course_id, lms_user_id, date FROM lms_days
    UNION ALL SELECT source, lms_course_id, lms_user_id, local_date(known_at, $timezone) FROM history.marks
    UNION ALL SELECT source, lms_course_id, lms_user_id, local_date(submitted_at, $timezone) FROM history.submissions
)
SELECT
    EXISTS (FROM students WHERE EXISTS (FROM history.lms_users WHERE source = $source))
    OR EXISTS (FROM dated SEMI JOIN students USING (lms_course_id, lms_user_id) WHERE source = $source AND date <= $as_of)
    OR EXISTS (FROM student_values WHERE list_contains($value_names::VARCHAR[], name) AND known_from <= $as_of)
