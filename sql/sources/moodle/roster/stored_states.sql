-- One row per course and account: the last change of enrolment that history holds.
-- Takes: $source.
SELECT
    lms_course_id AS course,
    lms_user_id AS account,
    max(changed_at) AS last_change,
    arg_max(enrolled, changed_at) AS was_enrolled,
    arg_max(suspended, changed_at) AS was_suspended
FROM history.lms_enrolments
WHERE source = $source
GROUP BY ALL
