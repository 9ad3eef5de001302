-- One row per course that students can enter. If all its students' sections have the same dates,
-- those are the course's.
-- A registrar's course may be only a section, or have been cross-listed into another course. Each
-- such is then a course too, whose `parent` is where its students work.
-- Takes: canvas_calendars, canvas_sections, $has_registrar.
WITH spans AS (
    SELECT DISTINCT course_id AS id, section_start, section_end, NULL AS parent
    FROM canvas_sections
    WHERE has_students AND all_alike AND course_id NOT IN (
        SELECT nonxlist_course_id FROM canvas_sections WHERE $has_registrar AND nonxlist_course_id <> course_id
    )
    UNION ALL
    SELECT nonxlist_course_id, min(section_start), max(section_end), course_id
    FROM canvas_sections
    WHERE $has_registrar AND nonxlist_course_id <> course_id
    GROUP BY nonxlist_course_id, course_id
)
SELECT
    file, row, id AS lms_course_id, code, title,
    coalesce(section_start, starts_at) AS starts_at, coalesce(section_end, ends_at) AS ends_at, parent
FROM canvas_calendars
LEFT JOIN spans USING (id)
WHERE is_open OR parent IS NOT NULL
UNION ALL
SELECT
    file, row, 'section:' || id,
    if(upper(sis_source_id) NOT IN (SELECT upper(code) FROM canvas_calendars), sis_source_id, code || '#' || id) AS own_code,
    title, section_start, section_end, course_id
FROM canvas_sections
WHERE stands_alone OR ($has_registrar AND own_code = sis_source_id)
ORDER BY ALL
