-- One row per version of the mark that a student could see. Deleting its grade item takes it back, and so
-- does tying the item to another piece. A withheld mark is kept as none, so that its release is a change.
-- Takes: d2l_grades, d2l_owners.
WITH versions AS (
    SELECT file, row, GradeObjectId, UserId, turn, score, release_known, is_withheld, shown_at
    FROM d2l_grades
    WHERE gone_at IS NULL OR shown_at < gone_at
    UNION ALL
    SELECT min(file), min(row), GradeObjectId, UserId, max(turn) + 1, NULL, true, false, greatest(gone_at, min(marked_at))
    FROM d2l_grades
    WHERE gone_at IS NOT NULL
    GROUP BY GradeObjectId, UserId, gone_at
),
dated AS (
    SELECT *, min(shown_at) OVER (PARTITION BY GradeObjectId, UserId ORDER BY turn DESC) AS known_at FROM versions
)
SELECT
    file, row, lms_course_id, assessment_id, 'user:' || UserId AS lms_user_id, if(is_owner, dated.score, NULL) AS score,
    dated.release_known OR NOT is_owner AS release_known, known_at, NULL::BIGINT AS guess,
    is_owner AND (dated.score IS NOT NULL OR is_withheld) AS is_news
FROM dated
JOIN d2l_owners USING (GradeObjectId)
QUALIFY row_number() OVER (PARTITION BY assessment_id, UserId, known_at ORDER BY turn DESC) = 1
