-- One row per course in an activity source, with local dates, oldest first.
SELECT
    source,
    lms_course_id,
    coalesce(nullif(trim(code), ''), lms_course_id) AS code,
    local_date(starts_at) AS start_date,
    local_date(ends_at) AS end_date
FROM history.lms_courses
ORDER BY source, length(lms_course_id), lms_course_id
