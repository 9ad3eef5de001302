-- One row per version of a submission, with the mark that its student could see.
-- Extra credit on a small piece can be many times its points.
-- Points for work that is missing are no mark, as they would pass for work done on paper.
-- Takes: canvas_verdicts, canvas_pieces.
WITH seen AS (
    SELECT
        versions.*,
        CASE WHEN posted_at IS NOT NULL AND excused IS NOT TRUE AND score IS NOT NULL AND NOT (is_lacking AND score > 0)
            THEN least(greatest(score / points_possible, -1), 2)
        END AS share,
        if(share IS NULL, updated_at, greatest(posted_at, graded_at)) AS known_at
    FROM canvas_verdicts AS versions
    JOIN canvas_pieces USING (assignment_id)
    WHERE points_possible > 0
)
SELECT
    file, row, lms_course_id, assessment_id, user_id AS lms_user_id, share AS score, true AS release_known,
    known_at, NULL::BIGINT AS guess, share IS NOT NULL AS is_news
FROM seen
QUALIFY row_number() OVER (PARTITION BY id, known_at ORDER BY is_latest DESC, ts DESC) = 1
