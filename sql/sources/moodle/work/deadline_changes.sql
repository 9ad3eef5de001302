-- One row per version of a deadline, or of whether the work is required, that is not yet in history.
-- Takes: deadlines, stored_deadlines, pieces, moodle_grade_items, $last_read, $newest, $sound.
WITH compared AS (
    SELECT
        deadlines.*, last_known, last_due, last_closes, last_required,
        greatest($last_read, max(last_known) OVER (PARTITION BY deadlines.assessment_id)) AS seen_until
    FROM deadlines
    LEFT JOIN stored_deadlines AS stored
        ON stored.lms_course_id = deadlines.lms_course_id
        AND stored.assessment_id = deadlines.assessment_id
        AND stored.lms_user_id IS NOT DISTINCT FROM deadlines.lms_user_id
),
-- A piece is read as if for the first time when the site begins to give what makes it certain.
read_before AS (
    SELECT assessment_id
    FROM compared
    WHERE lms_user_id IS NULL AND last_known IS NOT NULL AND NOT (is_certain AND last_required IS NULL)
),
first_versions AS (
    SELECT *, moment AS known_at
    FROM compared
    ANTI JOIN read_before USING (assessment_id)
    WHERE last_known IS NULL AND NOT is_still_to_come
    QUALIFY (due_at, required) IS DISTINCT FROM lag((due_at, required)) OVER (
        PARTITION BY assessment_id, lms_user_id ORDER BY moment
    )
),
later_versions AS (
    SELECT
        *,
        CASE
            -- Nothing has changed but our certainty, so the stored version is replaced.
            WHEN last_known IS NOT NULL AND is_certain AND last_required IS NULL
                AND due_at IS NOT DISTINCT FROM last_due THEN last_known
            WHEN last_known IS NOT NULL AND last_closes IS NULL
                AND (due_at, required) IS NOT DISTINCT FROM (last_due, last_required) THEN last_known
            -- It was not there at the last read, so an older time is not the time of this change.
            ELSE greatest(if(changed_at > seen_until, changed_at, $newest), last_known + 1)
        END AS known_at
    FROM compared
    WHERE is_today AND if(
        last_known IS NULL,
        assessment_id IN (FROM read_before),
        (due_at, coalesce(closes_at, last_closes), required) IS DISTINCT FROM (last_due, last_closes, last_required)
    )
),
deleted AS (
    SELECT
        lms_course_id, assessment_id, lms_user_id, kind, false AS required,
        greatest($newest, last_known + 1) AS known_at
    FROM stored_deadlines
    ANTI JOIN pieces USING (lms_course_id, assessment_id)
    WHERE (last_due IS NOT NULL OR last_required IS NOT FALSE)
        AND list_contains($sound, replace(split_part(assessment_id, ':', 1), 'item', 'grade_items'))
        -- An export speaks only for the courses in it.
        AND lms_course_id IN (SELECT lms_course_id FROM pieces UNION SELECT courseid FROM moodle_grade_items)
)
SELECT lms_course_id, assessment_id, lms_user_id, kind, due_at, closes_at, required, nullif(known_at, 0) AS known_at
FROM (FROM first_versions UNION ALL BY NAME FROM later_versions UNION ALL BY NAME FROM deleted)
