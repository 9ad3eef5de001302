-- One row: an id on the roll of $course_id, and the id of an account that matches nobody.
-- The account is the busiest in that course, or else in any. $source may be NULL for the course's own.
-- Takes: $course_id, $source.
WITH seen AS (
    SELECT source, lms_course_id, lms_user_id FROM lms_days WHERE exclusion IS NULL AND NOT staff_only
    UNION ALL SELECT source, lms_course_id, lms_user_id FROM history.marks
    UNION ALL SELECT source, lms_course_id, lms_user_id FROM history.submissions
    UNION ALL SELECT source, NULL, student_id FROM history.student_values
),
borne AS (
    SELECT source, if(source IN (SELECT source FROM history.lms_users), student_id, lms_user_id) AS id
    FROM seen
    ANTI JOIN accounts USING (source, lms_user_id)
    LEFT JOIN history.lms_users USING (source, lms_user_id)
    LEFT JOIN (FROM course_links WHERE course_id = $course_id) USING (source, lms_course_id)
    WHERE coalesce(source = $source, course_id IS NOT NULL)
    GROUP BY source, id
    ORDER BY id IS NULL, count(course_id) DESC, count(*) DESC, source, id
    LIMIT 1
)
SELECT (SELECT min(student_id) FROM enrolments WHERE course_id = $course_id) AS listed_id, source, id FROM borne
