-- One row per mark that release 0.2.0 stored for work that was missing.
-- Takes: canvas_verdicts, $source.
SELECT DISTINCT stored.*
FROM history.marks AS stored
JOIN canvas_verdicts AS versions USING (lms_course_id, assessment_id)
WHERE source = $source AND lms_user_id = user_id AND is_lacking AND versions.score > 0 AND stored.score > 0
    AND known_at >= greatest(posted_at, graded_at) AND (is_latest OR known_at <= updated_at)
