-- One row per visit, hand-in and mark that a site's own queries stored from these data sets, under
-- Brightspace's ids. They knew a student by their id, a course by its code, and a piece by its grade item's
-- number or else by a digest. The visits are those of $former, this source under its earlier kind.
-- Takes: d2l_courses, d2l_pieces, d2l_owners, $source, $former.
WITH codes AS (
    SELECT upper(code) AS code, lms_course_id, count(*) OVER (PARTITION BY upper(code)) = 1 AS is_unique FROM d2l_courses
),
pieces AS (
    SELECT lms_course_id, assessment_id, GradeObjectId::VARCHAR AS old_id FROM d2l_owners WHERE is_owner
    UNION SELECT lms_course_id, assessment_id, left(sha256('folder ' || object_id), 12) FROM d2l_pieces WHERE kind = 'assignment'
),
old_work AS (
    FROM (
        SELECT 'submissions' AS fact, source, lms_course_id AS code, assessment_id AS old_id, lms_user_id AS student_id, submitted_at AS time
        FROM history.submissions
        UNION ALL BY NAME
        SELECT 'marks' AS fact, source, lms_course_id AS code, assessment_id AS old_id, lms_user_id AS student_id, known_at AS time, score, release_known
        FROM history.marks
    )
    ANTI JOIN history.lms_users USING (source)
),
earlier AS (
    SELECT old_work.* EXCLUDE (source, code, old_id), lms_course_id, assessment_id
    FROM old_work
    JOIN codes USING (code)
    JOIN pieces USING (lms_course_id, old_id)
    UNION ALL BY NAME
    SELECT 'events' AS fact, lms_user_id AS student_id, occurred_at AS time, codes.lms_course_id
    FROM history.events
    JOIN codes ON code = events.lms_course_id AND is_unique
    WHERE source = $former AND lms_user_id IS NOT NULL AND source NOT IN (SELECT source FROM history.lms_users)
),
accounts AS (
    SELECT student_id, min(lms_user_id) AS account FROM staged.lms_users WHERE source = $source AND problem IS NULL GROUP BY student_id
)
SELECT *, coalesce(account, 'former:' || student_id) AS lms_user_id
FROM earlier
LEFT JOIN accounts USING (student_id)
