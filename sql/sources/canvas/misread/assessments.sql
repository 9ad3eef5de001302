-- One row per student's own terms, as release 0.2.0 last stored them, that an unchanged row now contradicts.
-- Takes: stated, $source.
SELECT stored.*
FROM (
    FROM history.assessments
    WHERE source = $source AND lms_user_id IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY lms_course_id, assessment_id, lms_user_id ORDER BY known_at DESC NULLS LAST) = 1
) AS stored
JOIN stated USING (lms_course_id, assessment_id, lms_user_id)
WHERE stored.known_at >= stated.known_at
    AND (stored.due_at, stored.required) IS DISTINCT FROM (stated.due_at, stated.required)
