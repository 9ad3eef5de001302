-- One row per course. Course 1 is the site's front page, and a date of 0 is no date.
-- Nor is the end date that Moodle proposes, 365 days after the start or after the start that it
-- proposes: the midnight after the course is made.
-- With no course table, a course's code is the source's course_id, or else its id in the log.
-- Takes: moodle_course, $source, $timezone, $course_id, $unnamed_course, $given.
WITH known AS (SELECT lms_course_id FROM history.lms_courses WHERE source = $source),
logged AS (
    SELECT lms_course_id FROM staged.events WHERE source = $source AND lms_course_id IS NOT NULL
    UNION FROM known
),
made AS (
    SELECT
        *,
        timezone($timezone, to_timestamp(timecreated))::DATE AS made_on,
        epoch(timezone($timezone, (made_on + 1)::TIMESTAMP))::BIGINT AS next_midnight
    FROM moodle_course
)
SELECT
    id AS lms_course_id,
    coalesce(idnumber, shortname, id) AS code,
    fullname AS title,
    nullif(startdate, 0) AS starts_at,
    CASE
        -- The hour allows for a change of clocks.
        WHEN abs(enddate - 365 * 86400 - startdate) IN (0, 3600) THEN NULL
        WHEN abs(enddate - 365 * 86400 - next_midnight) IN (0, 3600) THEN NULL
        ELSE nullif(enddate, 0)
    END AS ends_at,
    TRY_CAST(id AS BIGINT) AS row
FROM made
WHERE id != '1'
UNION ALL BY NAME
SELECT lms_course_id, coalesce($course_id::VARCHAR, lms_course_id) AS code
FROM logged
WHERE (lms_course_id = $unnamed_course OR NOT list_contains($given, 'course'))
    AND ($course_id::VARCHAR IS NOT NULL OR lms_course_id NOT IN (FROM known))
