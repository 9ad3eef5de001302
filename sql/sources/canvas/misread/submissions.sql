-- One row per hand-in that release 0.2.0 stored, and that every version has flagged as missing.
-- Takes: stated, canvas_verdicts, $source.
SELECT stored.*
FROM history.submissions AS stored
SEMI JOIN (SELECT *, user_id AS lms_user_id FROM canvas_verdicts WHERE is_flagged)
    USING (lms_course_id, assessment_id, lms_user_id, submitted_at)
ANTI JOIN stated USING (lms_course_id, assessment_id, lms_user_id)
WHERE source = $source
