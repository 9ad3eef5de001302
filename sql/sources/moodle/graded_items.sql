-- One row per gradebook item that has marks and is no assignment or quiz: a manual item, a workshop
-- or a lesson. It has no deadline, and is known from its first mark.
WITH first_marks AS (
    SELECT lms_course_id, assessment_id, min(known_at) AS known_at
    FROM staged.marks
    WHERE source = $source AND starts_with(assessment_id, 'item:') AND known_at IS NOT NULL
    GROUP BY ALL
)
SELECT *, 'assignment' AS kind
FROM first_marks
ANTI JOIN history.assessments AS known
    ON known.source = $source
    AND known.assessment_id = first_marks.assessment_id
    AND known.known_at <= first_marks.known_at
