-- One row per piece of work, and one per student with a row in submissions, which Canvas makes for
-- everyone who is set the work. Their own deadline is known from the first version that shows it,
-- or else from when it starts to matter.
-- Takes: canvas_submissions, canvas_pieces.
WITH own AS (
    SELECT
        *,
        min(updated_at) OVER (PARTITION BY id, cached_due_date) AS due_shown_at,
        submitted_at IS NOT NULL OR coalesce(score > 0 AND posted_at IS NOT NULL, false) AS is_done,
        excused IS TRUE OR workflow_state IS NOT DISTINCT FROM 'deleted'
            -- A teacher has accepted it in some other way.
            OR (NOT is_done AND (score > 0 OR late_policy_status IN ('extended', 'none')) IS TRUE) AS is_let_off
    FROM canvas_submissions
    QUALIFY is_latest
)
SELECT
    file, row, lms_course_id, assessment_id, NULL::VARCHAR AS lms_user_id, kind, class_due AS due_at,
    class_required AS required, NULL::DOUBLE AS weight, NULL::BIGINT AS known_at, created_at AS guess,
    is_published AS is_news
FROM canvas_pieces
UNION ALL
SELECT
    own.file, own.row, lms_course_id, assessment_id, user_id, kind, coalesce(cached_due_date, class_due) AS own_due,
    counts AND NOT is_let_off
        AND (is_online OR is_done OR (cached_quiz_lti OR late_policy_status = 'missing') IS TRUE) AS own_required,
    NULL, NULL,
    CASE
        WHEN is_let_off THEN least(updated_at, if(excused, graded_at, NULL), if(excused, NULL, own_due))
        WHEN is_online OR cached_quiz_lti THEN least(due_shown_at, class_due, own_due)
        ELSE coalesce(submitted_at, posted_at, updated_at)
    END,
    own_required <> class_required OR (own_required AND own_due IS DISTINCT FROM class_due)
FROM own
JOIN canvas_pieces USING (assignment_id)
