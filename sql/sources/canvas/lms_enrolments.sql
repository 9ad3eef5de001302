-- One row per moment at which one of a student's enrolments in a course began or ended, with
-- whether any is left. They have one for each section.
-- Takes: canvas_spells, canvas_sections, canvas_lms_courses.
WITH spells AS (
    SELECT
        spells.file, spells.row, user_id, began_at, ended_at,
        unnest(list_distinct([
            if(stands_alone, NULL, spells.course_id), if(stands_alone, NULL, nonxlist_course_id), 'section:' || course_section_id
        ])) AS lms_course_id
    FROM canvas_spells AS spells
    LEFT JOIN canvas_sections AS sections ON sections.id = course_section_id
),
steps AS (
    SELECT file, row, lms_course_id, user_id, began_at AS changed_at, 1 AS step FROM spells
    UNION ALL
    SELECT file, row, lms_course_id, user_id, ended_at, -1 FROM spells WHERE ended_at IS NOT NULL
)
SELECT
    file, row, lms_course_id, user_id AS lms_user_id, changed_at,
    sum(step) OVER (PARTITION BY lms_course_id, user_id ORDER BY changed_at) > 0 AS enrolled,
    coalesce(starts_at, epoch(DATE '2000-01-01')::BIGINT) AS guess,
    enrolled AS is_news
FROM steps
JOIN (SELECT DISTINCT lms_course_id, starts_at FROM canvas_lms_courses) USING (lms_course_id)
