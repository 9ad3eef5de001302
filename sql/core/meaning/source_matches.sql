-- One row: whether anything that $source had by $as_of belongs to a student of a course.
-- Takes: $source, $value_names, $as_of, $timezone.
WITH students AS (
    SELECT lms_course_id, lms_user_id
    FROM enrolments
    -- Joined on the source, these two would pair every course with every account.
    JOIN (FROM course_links WHERE source = $source) USING (course_id)
    JOIN (FROM accounts WHERE source = $source) USING (student_id)
    WHERE known_from <= $as_of
),
timed AS (
    SELECT source, lms_course_id, lms_user_id, known_at AS seconds FROM history.marks
    UNION ALL SELECT source, lms_course_id, lms_user_id, submitted_at FROM history.submissions
),
-- Grouped first, so that no plan holds every day in memory.
seen AS (
    SELECT DISTINCT lms_course_id, lms_user_id FROM lms_days WHERE source = $source AND date <= $as_of
    UNION ALL
    SELECT lms_course_id, lms_user_id FROM timed WHERE source = $source
    GROUP BY ALL
    HAVING local_date(min(seconds), $timezone) <= $as_of
)
SELECT
    EXISTS (FROM seen SEMI JOIN students USING (lms_course_id, lms_user_id))
    OR EXISTS (FROM student_values WHERE list_contains($value_names::VARCHAR[], name) AND known_from <= $as_of)
