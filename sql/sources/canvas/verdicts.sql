-- One row per version of a submission, with what Canvas's Submission#missing? makes of it.
-- The missing-work policy gives its points with no grader. An export that names no grader at all
-- cannot show that, and one with no deadlines cannot show an override that has none.
-- Dropping a student deletes their submissions, which lets them off nothing.
-- Takes: canvas_submissions, canvas_pieces, canvas_spells.
WITH given AS (
    SELECT count(grader_id) > 0 AS has_graders, count(cached_due_date) > 0 AS has_deadlines FROM canvas_submissions
),
leavers AS (
    SELECT course_id AS lms_course_id, user_id, max(ended_at) AS left_at
    FROM canvas_spells
    GROUP BY ALL
    HAVING count(ended_at) = count(*)
)
SELECT
    versions.* EXCLUDE (course_id, created_at),
    lms_course_id,
    assessment_id,
    if(has_deadlines, cached_due_date, class_due) AS own_due,
    workflow_state IS NOT DISTINCT FROM 'deleted' AND (updated_at >= left_at - 3600) IS NOT TRUE AS is_unassigned,
    late_policy_status IS NOT DISTINCT FROM 'missing' AND custom_grade_status_id IS NULL AS is_flagged,
    custom_grade_status_id IS NOT NULL OR coalesce(late_policy_status <> 'missing', false) AS has_other_status,
    grader_id IS NOT NULL OR (NOT has_graders AND score > 0) IS TRUE AS has_grader,
    is_flagged OR (
        submitted_at IS NULL AND NOT has_grader AND NOT has_other_status AND (is_online OR cached_quiz_lti) IS TRUE
    ) AS is_lacking
FROM canvas_submissions AS versions
JOIN canvas_pieces USING (assignment_id)
LEFT JOIN leavers USING (lms_course_id, user_id)
CROSS JOIN given
