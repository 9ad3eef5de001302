-- One row per piece of work that is known to be set for the whole class, or known not to be.
-- Where its restrictions cannot be seen, it is the class's once half of them have done it.
-- Hidden work may be a draft for one student, so it waits.
-- Takes: pieces, restrictions, access, moodle_assign, moodle_quiz, moodle_grade_items, $knows_restrictions, $source.
WITH named AS (
    SELECT 'assign:' || id AS assessment_id, name AS title, $knows_restrictions AS is_seen FROM moodle_assign
    UNION ALL SELECT 'quiz:' || id, name, $knows_restrictions FROM moodle_quiz
    UNION ALL SELECT 'item:' || id, itemname, false FROM moodle_grade_items WHERE hidden IS DISTINCT FROM 1
),
unseen AS (
    SELECT assessment_id FROM named WHERE title IS NOT NULL AND NOT is_seen
),
uptake AS (
    SELECT assessment_id, count(DISTINCT lms_user_id) AS takers
    FROM (
        FROM history.submissions UNION ALL BY NAME FROM staged.submissions
        UNION ALL BY NAME FROM history.marks WHERE score IS NOT NULL
        UNION ALL BY NAME FROM staged.marks WHERE score IS NOT NULL
    )
    SEMI JOIN unseen USING (assessment_id)
    WHERE source = $source
    GROUP BY ALL
),
classes AS (
    SELECT lms_course_id, count(DISTINCT lms_user_id) AS students
    FROM (FROM history.lms_enrolments UNION ALL BY NAME FROM staged.lms_enrolments)
    WHERE source = $source
    GROUP BY ALL
)
SELECT lms_course_id, assessment_id, title, has_access IS FALSE AS for_a_few
FROM pieces
JOIN named USING (assessment_id)
LEFT JOIN (FROM access WHERE lms_user_id IS NULL) USING (assessment_id)
LEFT JOIN uptake USING (assessment_id)
LEFT JOIN classes USING (lms_course_id)
WHERE title IS NOT NULL AND assessment_id NOT IN (SELECT assessment_id FROM restrictions WHERE is_hidden)
    AND (is_seen OR for_a_few OR takers >= greatest(2, coalesce(students / 2, 5)))
