-- One row per piece of work that is hidden, or has access restrictions of its own or in a section
-- above it.
-- Takes: pieces, moodle_course, moodle_course_modules, moodle_course_sections, moodle_modules.
WITH placed AS (
    SELECT place.*, name, section.availability AS of_section, component, itemid
    FROM moodle_course_modules AS place
    JOIN moodle_modules ON moodle_modules.id = module
    LEFT JOIN moodle_course_sections AS section ON section.id = place.section
)
SELECT
    lms_course_id,
    assessment_id,
    (own.visible = 0 OR own.deletioninprogress = 1) IS TRUE AS is_hidden,
    list_distinct([own.availability, own.of_section, parent.availability, parent.of_section]) AS trees,
    own.groupingid,
    coalesce(startdate, 0) AS course_start,
    class_deadline
FROM pieces
JOIN placed AS own ON assessment_id = own.name || ':' || own.instance
LEFT JOIN placed AS parent ON own.component = 'mod_' || parent.name AND own.itemid = parent.instance
LEFT JOIN moodle_course ON moodle_course.id = lms_course_id
WHERE is_hidden OR len(trees) > 0
