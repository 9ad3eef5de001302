-- One row per course. Course 1 is the site's front page, and a date of 0 is no date.
-- With no course table, a course's code is its id in the log.
SELECT
    id AS lms_course_id,
    coalesce(idnumber, shortname, id) AS code,
    nullif(startdate, 0) AS starts_at,
    nullif(enddate, 0) AS ends_at,
    TRY_CAST(id AS BIGINT) AS row
FROM moodle_course
WHERE id != '1'
UNION ALL BY NAME
SELECT DISTINCT lms_course_id, lms_course_id AS code
FROM staged.events
ANTI JOIN history.lms_courses USING (source, lms_course_id)
WHERE NOT list_contains($given, 'course') AND source = $source AND lms_course_id IS NOT NULL
