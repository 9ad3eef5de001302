-- One row per way in which a student's terms for a piece of work differ from the class's.
-- own_time is when that came about, where Moodle says. likely_time is the guess for a first read.
-- Takes: pieces, access, mark_items, teams, overrides, moodle_course, moodle_enrol, moodle_grade_grades, moodle_user_enrolments.
WITH late_starts AS (
    -- With relative dates, assignments move by as long as the user's earliest live enrolment began
    -- after the course did. Quizzes do not move.
    SELECT
        courseid AS lms_course_id, userid, min(timestart) - startdate AS delay,
        arg_min(held.timecreated, timestart) AS enrolled_at
    FROM moodle_course
    JOIN moodle_enrol AS method ON courseid = moodle_course.id
    JOIN moodle_user_enrolments AS held ON enrolid = method.id
    WHERE relativedatesmode = 1 AND coalesce(held.status, 0) = 0 AND coalesce(method.status, 0) = 0
    GROUP BY courseid, userid, startdate
    HAVING delay > 0
),
dated AS (
    SELECT assessment_id, userid AS lms_user_id, 'delay' AS field, delay AS value, enrolled_at AS own_time
    FROM late_starts
    JOIN pieces USING (lms_course_id)
    WHERE kind = 'assignment' AND class_due > 0
    UNION ALL
    SELECT assessment_id, lms_user_id, 'access', has_access::BIGINT, since
    FROM access
    WHERE lms_user_id IS NOT NULL
    UNION ALL
    SELECT assessment_id, userid, 'excused', 1, nullif(excluded, 1)
    FROM moodle_grade_grades
    JOIN mark_items USING (itemid)
    WHERE excluded > 0
    UNION ALL
    SELECT 'assign:' || assignment, userid, 'excused', 1, joined_at FROM teams WHERE team IS NULL
)
SELECT exception.* REPLACE (nullif(own_time, 0) AS own_time, greatest(likely_time, edited) AS likely_time)
FROM (FROM overrides UNION ALL BY NAME SELECT *, own_time AS likely_time FROM dated) AS exception
JOIN pieces USING (assessment_id)
