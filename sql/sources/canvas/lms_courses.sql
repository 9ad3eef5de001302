-- One row per course that students can enter, with its term's dates where it has none.
-- A registrar's course may be only a section, or have been cross-listed into another course. Each
-- such is then a course too, whose `parent` is where its students work.
-- Takes: canvas_courses, canvas_enrollment_terms, canvas_course_sections, $by_code, $has_registrar.
WITH dated AS (
    SELECT
        courses.id, courses.file, courses.row,
        coalesce(if($by_code, course_code, sis_source_id), course_code, courses.id) AS code,
        coalesce(courses.start_at, terms.start_at) AS starts_at,
        coalesce(conclude_at, terms.end_at) AS ends_at,
        coalesce(courses.workflow_state IN ('available', 'completed'), true) AS is_open
    FROM canvas_courses AS courses
    LEFT JOIN canvas_enrollment_terms AS terms ON terms.is_latest AND terms.id = enrollment_term_id
    WHERE courses.is_latest
),
sections AS (
    SELECT sections.*, starts_at, ends_at
    FROM canvas_course_sections AS sections
    JOIN dated ON dated.id = course_id AND is_open
    WHERE $has_registrar AND is_latest AND workflow_state IS DISTINCT FROM 'deleted'
)
SELECT DISTINCT dated.file, dated.row, dated.id AS lms_course_id, code, dated.starts_at, dated.ends_at, course_id AS parent
FROM dated
LEFT JOIN sections ON nonxlist_course_id = dated.id AND course_id <> dated.id
WHERE is_open OR course_id IS NOT NULL
UNION ALL
SELECT file, row, 'section:' || id, sis_source_id, starts_at, ends_at, course_id
FROM sections
WHERE upper(sis_source_id) NOT IN (SELECT upper(code) FROM dated)
ORDER BY ALL
