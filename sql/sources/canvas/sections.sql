-- One row per section that has had students, or that a registrar may name, with the dates that hold for it.
-- With no registrar, a section is a course by itself if it runs on other dates than the rest of its
-- course, unless its students have been on that course's roll since an earlier night.
-- Takes: canvas_course_sections, canvas_calendars, canvas_enrollments, $has_registrar, $source, $is_upgrade.
WITH students AS (
    SELECT course_section_id AS id, bool_or(lms_user_id IS NOT NULL) AS is_on_roll
    FROM canvas_enrollments
    LEFT JOIN (SELECT DISTINCT lms_course_id, lms_user_id FROM history.lms_enrolments WHERE source = $source)
        ON lms_course_id = course_id AND lms_user_id = user_id
    WHERE type = 'StudentEnrollment'
    GROUP BY ALL
),
dated AS (
    SELECT
        sections.id, sections.file, sections.row, course_id, nonxlist_course_id, sis_source_id, code, title, is_on_roll,
        is_on_roll IS NOT NULL AS has_students,
        coalesce(if(restrict_enrollments_to_section_dates, start_at, NULL), calendars.starts_at) AS section_start,
        coalesce(if(restrict_enrollments_to_section_dates, end_at, NULL), calendars.ends_at) AS section_end,
        -- Dates that differ by days are the same term's.
        coalesce(
            abs(section_start - starts_at) > 7 * 86400 OR abs(section_end - ends_at) > 7 * 86400,
            (section_start, section_end) IS DISTINCT FROM (starts_at, ends_at)
        ) AS is_apart
    FROM canvas_course_sections AS sections
    JOIN canvas_calendars AS calendars ON calendars.id = course_id AND is_open
    LEFT JOIN students ON students.id = sections.id
    WHERE is_latest AND workflow_state IS DISTINCT FROM 'deleted'
)
SELECT
    *,
    count(DISTINCT (section_start, section_end)) FILTER (has_students) OVER (PARTITION BY course_id) = 1 AS all_alike,
    NOT $has_registrar AND (
        'section:' || id IN (SELECT lms_course_id FROM history.lms_courses WHERE source = $source)
        OR (has_students AND is_apart AND NOT all_alike AND ($is_upgrade OR NOT is_on_roll))
    ) AS stands_alone
FROM dated
