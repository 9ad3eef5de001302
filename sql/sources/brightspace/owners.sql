-- One row per grade item and piece that has been tied to it. Its marks are those of one, its owner.
-- Takes: d2l_pieces.
WITH ties AS (
    SELECT GradeObjectId, lms_course_id, assessment_id, object_id, bool_or(is_latest) AS holds, bool_or(is_latest AND is_deleted) AS is_deleted
    FROM d2l_pieces
    WHERE GradeObjectId IS NOT NULL
    GROUP BY ALL
),
ranked AS (
    SELECT
        GradeObjectId, lms_course_id, assessment_id,
        holds AND row_number() OVER (
            PARTITION BY GradeObjectId ORDER BY holds DESC, object_id IS NULL, is_deleted IS TRUE, object_id DESC
        ) = 1 AS is_owner
    FROM ties
)
FROM ranked
QUALIFY is_owner OR NOT bool_or(is_owner) OVER (PARTITION BY assessment_id)
