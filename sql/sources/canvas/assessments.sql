-- One row per piece of work, and one per student with a row in submissions, which Canvas makes for
-- everyone who is set the work. Their own deadline is known from the first version that shows it,
-- or else from when it starts to matter.
-- A teacher's zero with nothing handed in is not missing to Canvas, nor is it a sign of work.
-- What has not changed since the moment in `misread_until` is dated as in a first reading.
-- Takes: canvas_verdicts, canvas_pieces, misread_until.
WITH own AS (
    SELECT
        *,
        min(updated_at) OVER (PARTITION BY id, own_due) AS due_shown_at,
        if(is_flagged, min(updated_at) OVER (PARTITION BY id, is_flagged), NULL) AS flagged_at,
        NOT is_lacking AND (submitted_at IS NOT NULL OR coalesce(score > 0 AND posted_at IS NOT NULL, false)) AS is_done,
        excused IS TRUE OR is_unassigned
            -- A teacher has accepted it in some other way.
            OR (NOT is_done AND NOT is_lacking AND (score > 0 OR has_other_status) IS TRUE) AS is_let_off,
        has_grader AND NOT (is_done OR is_lacking OR is_let_off) AS is_in_doubt
    FROM canvas_verdicts
    QUALIFY is_latest
),
terms AS (
    SELECT
        own.file, own.row, own.lms_course_id, own.assessment_id, user_id AS lms_user_id, kind,
        least(own_due, flagged_at) AS due_at,
        CASE
            WHEN (counts AND NOT is_let_off AND (is_online OR is_done OR is_flagged OR cached_quiz_lti)) IS NOT TRUE THEN false
            WHEN NOT is_in_doubt THEN true
        END AS required,
        CASE
            WHEN is_let_off THEN least(updated_at, if(excused, graded_at, NULL), if(excused, NULL, own_due))
            WHEN is_in_doubt THEN coalesce(graded_at, updated_at)
            WHEN due_at = flagged_at THEN flagged_at
            WHEN is_online OR cached_quiz_lti THEN least(due_shown_at, class_due, own_due)
            ELSE coalesce(flagged_at, submitted_at, posted_at, updated_at)
        END AS guess,
        if(coalesce(greatest(updated_at, edited_at), 0) <= read_at, guess, NULL) AS known_at,
        required IS DISTINCT FROM class_required OR (required AND due_at IS DISTINCT FROM class_due) AS is_news
    FROM own
    JOIN canvas_pieces USING (assignment_id)
    LEFT JOIN misread_until ON misread_until.lms_course_id = own.lms_course_id
)
SELECT
    file, row, lms_course_id, assessment_id, kind, class_due AS due_at, class_required AS required,
    NULL::DOUBLE AS weight, created_at AS guess, is_published AS is_news
FROM canvas_pieces
UNION ALL BY NAME
FROM terms
