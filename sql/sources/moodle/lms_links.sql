-- One row per meta link. It enrols the students of the course customint1 in the course courseid.
-- Takes: moodle_enrol.
SELECT DISTINCT courseid AS lms_course_id, customint1::VARCHAR AS child_course_id
FROM moodle_enrol
WHERE enrol = 'meta' AND customint1 > 1
