-- One row per course. Course 1 is the site's front page, and a date of 0 is no date.
-- With no course table, a course's code is the source's course_id, or else its id in the log.
WITH known AS (SELECT lms_course_id FROM history.lms_courses WHERE source = $source),
logged AS (
    SELECT lms_course_id FROM staged.events WHERE source = $source AND lms_course_id IS NOT NULL
    UNION FROM known
)
SELECT
    id AS lms_course_id,
    coalesce(idnumber, shortname, id) AS code,
    nullif(startdate, 0) AS starts_at,
    nullif(enddate, 0) AS ends_at,
    TRY_CAST(id AS BIGINT) AS row
FROM moodle_course
WHERE id != '1'
UNION ALL BY NAME
SELECT lms_course_id, coalesce($course_id::VARCHAR, lms_course_id) AS code
FROM logged
WHERE (lms_course_id = $unnamed_course OR NOT list_contains($given, 'course'))
    AND ($course_id::VARCHAR IS NOT NULL OR lms_course_id NOT IN (FROM known))
