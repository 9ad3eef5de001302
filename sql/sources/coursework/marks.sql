-- One row per row of `work`. A mark that is on an assumed scale, or may be hidden, is never quoted.
-- Takes: work, $marking_days, $read_at.
SELECT
    file, row, lms_course_id, assessment_id, lms_user_id, score,
    has_scale OR score IS NULL AS release_known,
    marked_at AS known_at,
    least(greatest(due_at, submitted_at) + 86400 * $marking_days, $read_at) AS guess,
    score IS NOT NULL AS is_news
FROM work
-- Beside an attempt that has a mark, one that has none takes it back only by a date of its own.
QUALIFY score IS NOT NULL OR marked_at IS NOT NULL
    OR count(score) OVER (PARTITION BY lms_course_id, assessment_id, lms_user_id) = 0
