-- One row: whom $source had seen by $as_of while some course was taught, and how far they match.
-- Rows from other times are no sign of a mistake: the registrar may not list their term.
-- Takes: $source, $as_of, $timezone.
WITH taught AS (
    SELECT DISTINCT start_date, least(end_date, $as_of) AS end_date FROM courses WHERE start_date <= $as_of
),
dated AS (
    SELECT source, lms_course_id, lms_user_id, date FROM lms_days WHERE lms_course_id IS NOT NULL
    UNION ALL SELECT source, lms_course_id, lms_user_id, local_date(known_at, $timezone) FROM history.marks
    UNION ALL SELECT source, lms_course_id, lms_user_id, local_date(submitted_at, $timezone) FROM history.submissions
    -- A value holds from its date on.
    UNION ALL SELECT source, NULL, student_id, greatest(known_on, (SELECT min(start_date) FROM taught)) FROM history.student_values
)
SELECT
    count(DISTINCT lms_user_id) AS people,
    EXISTS (FROM course_links WHERE source = $source) AS has_course
FROM dated
WHERE source = $source AND EXISTS (FROM taught WHERE date BETWEEN start_date AND end_date)
