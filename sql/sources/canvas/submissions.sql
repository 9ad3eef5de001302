-- One row per student and piece handed in, at the first time that any version shows.
-- Takes: canvas_submissions, canvas_pieces.
SELECT
    any_value(versions.file) AS file, any_value(versions.row) AS row, lms_course_id, assessment_id, user_id AS lms_user_id,
    min(submitted_at) AS submitted_at, false AS carried_over, NULL::BIGINT AS guess, true AS is_news
FROM canvas_submissions AS versions
JOIN canvas_pieces USING (assignment_id)
WHERE versions.submitted_at IS NOT NULL
GROUP BY lms_course_id, assessment_id, user_id
