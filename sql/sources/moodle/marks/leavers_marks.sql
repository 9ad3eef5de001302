-- One row per deletion of a mark, in the gradebook's history, that came only because its student has gone:
-- their account was deleted, or they have no enrolment left in the course. A deletion from before
-- they left, or one that was stored while they were there, was a teacher's.
-- Takes: mark_items, moodle_enrol, moodle_grade_grades_history, moodle_user, moodle_user_enrolments, $source.
WITH enrolled AS (
    SELECT courseid AS lms_course_id, userid FROM moodle_user_enrolments JOIN moodle_enrol ON moodle_enrol.id = enrolid
),
unenrolments AS (
    SELECT lms_course_id, subject_id AS userid, max(occurred_at) AS left_at
    FROM staged.events
    WHERE source = $source AND problem IS NULL AND event_name = 'user_enrolment_deleted'
    GROUP BY ALL
),
deletions AS (
    SELECT itemid, assessment_id, userid AS lms_user_id, timemodified AS known_at
    FROM moodle_grade_grades_history AS past
    JOIN mark_items USING (itemid)
    LEFT JOIN unenrolments USING (lms_course_id, userid)
    WHERE action = 3 AND (
        userid IN (SELECT id FROM moodle_user WHERE deleted = 1)
        OR (lms_course_id IN (SELECT lms_course_id FROM enrolled) AND (lms_course_id, userid) NOT IN (FROM enrolled))
    )
    QUALIFY timemodified >= greatest(left_at, max(timemodified) OVER (PARTITION BY lms_course_id, userid)) - 3600
)
SELECT DISTINCT itemid, lms_user_id AS userid, known_at AS timemodified
FROM deletions
ANTI JOIN (FROM history.marks WHERE source = $source AND score IS NULL) USING (assessment_id, lms_user_id, known_at)
