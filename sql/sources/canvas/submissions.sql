-- One row per student and piece handed in, at the first time that any version shows.
-- Takes: canvas_verdicts.
SELECT
    any_value(file) AS file, any_value(row) AS row, lms_course_id, assessment_id, user_id AS lms_user_id,
    min(submitted_at) AS submitted_at, false AS carried_over, NULL::BIGINT AS guess, true AS is_news
FROM canvas_verdicts
WHERE submitted_at IS NOT NULL AND NOT is_flagged
GROUP BY lms_course_id, assessment_id, user_id
