-- One row per moment at which one of a student's enrolments in a course began or ended, with
-- whether any is left. They have one for each section.
-- A cross-listed section is on its first course's roll only for a registrar, who knows it by that
-- course. Otherwise an undated row takes off it any who were stored there on an earlier night.
-- Takes: canvas_spells, canvas_sections, canvas_lms_courses, $has_registrar.
WITH placed AS (
    SELECT spells.*, stands_alone, nonxlist_course_id
    FROM canvas_spells AS spells
    LEFT JOIN canvas_sections AS sections ON sections.id = course_section_id
),
spells AS (
    SELECT
        file, row, user_id, began_at, ended_at,
        unnest(list_distinct([
            if(stands_alone, NULL, course_id), if($has_registrar, nonxlist_course_id, NULL), 'section:' || course_section_id
        ])) AS lms_course_id
    FROM placed
),
steps AS (
    SELECT file, row, lms_course_id, user_id, began_at AS changed_at, 1 AS step FROM spells
    UNION ALL
    SELECT file, row, lms_course_id, user_id, ended_at, -1 FROM spells WHERE ended_at IS NOT NULL
    UNION ALL
    SELECT file, row, nonxlist_course_id, user_id, NULL, 0
    FROM placed
    ANTI JOIN spells ON lms_course_id = nonxlist_course_id AND spells.user_id = placed.user_id
)
SELECT
    file, row, lms_course_id, user_id AS lms_user_id, changed_at,
    sum(step) OVER (PARTITION BY lms_course_id, user_id ORDER BY changed_at) > 0 AS enrolled,
    coalesce(starts_at, epoch(DATE '2000-01-01')::BIGINT) AS guess,
    enrolled AS is_news
FROM steps
JOIN (SELECT DISTINCT lms_course_id, starts_at FROM canvas_lms_courses) USING (lms_course_id)
