-- One row per change that release 0.2.0 dated by an edit of the course, or stored for a course that
-- a section stands apart from or was cross-listed out of.
-- Takes: stated, canvas_spells, canvas_sections, $source.
WITH moved AS (
    SELECT unnest(list_distinct([if(stands_alone, sections.course_id, NULL), nonxlist_course_id])) AS lms_course_id, user_id AS lms_user_id
    FROM canvas_spells
    JOIN canvas_sections AS sections ON id = course_section_id
    EXCEPT
    SELECT lms_course_id, lms_user_id FROM stated WHERE changed_at IS NOT NULL
)
FROM history.lms_enrolments
WHERE source = $source AND (
    (NOT enrolled AND (lms_user_id, changed_at) IN (SELECT user_id, false_stamp FROM canvas_spells WHERE false_stamp > ended_at))
    OR (lms_course_id, lms_user_id) IN (FROM moved)
)
