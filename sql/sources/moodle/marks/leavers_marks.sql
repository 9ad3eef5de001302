-- One row per gradebook item and student whose mark was deleted only because they have gone:
-- their account was deleted, or they have no enrolment left in the course.
-- Takes: mark_items, moodle_enrol, moodle_grade_grades_history, moodle_user, moodle_user_enrolments.
WITH enrolled AS (
    SELECT courseid AS lms_course_id, userid FROM moodle_user_enrolments JOIN moodle_enrol ON moodle_enrol.id = enrolid
)
SELECT DISTINCT itemid, userid
FROM moodle_grade_grades_history
JOIN mark_items USING (itemid)
WHERE action = 3 AND (
    userid IN (SELECT id FROM moodle_user WHERE deleted = 1)
    OR (lms_course_id IN (SELECT lms_course_id FROM enrolled) AND (lms_course_id, userid) NOT IN (FROM enrolled))
)
