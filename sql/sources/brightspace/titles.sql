-- One row per course and open piece, with its title. No set says whom a quiz or a grade item is for, so
-- it may be named after one student until five have done it.
-- Takes: d2l_units, d2l_courses, d2l_pieces, d2l_grades, d2l_attempts.
WITH widely_done AS (
    SELECT assessment_id
    FROM (
        SELECT 'quiz:' || QuizId AS assessment_id, UserId FROM d2l_attempts
        UNION SELECT 'grade:' || GradeObjectId, UserId FROM d2l_grades WHERE score IS NOT NULL
    )
    GROUP BY assessment_id
    HAVING count(*) >= 5
)
SELECT OrgUnitId AS lms_course_id, NULL AS assessment_id, Name AS title, false AS for_a_few
FROM d2l_units
WHERE is_latest AND OrgUnitId IN (SELECT lms_course_id FROM d2l_courses)
UNION ALL
SELECT lms_course_id, assessment_id, title, is_restricted OR has_condition
FROM d2l_pieces
WHERE is_latest AND is_open AND (is_restricted IS NOT NULL OR assessment_id IN (FROM widely_done))
