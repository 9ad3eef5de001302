-- Fills assessments. Of several versions on one day, the last stands.
DELETE FROM assessments;
INSERT INTO assessments
WITH versions AS (
    SELECT DISTINCT ON (course_id, assessment_id, student_id, known_from)
        course_id, assessment_id, student_id, kind, weight,
        coalesce(local_date(known_at), start_date - 28) AS known_from,
        local_date(due_at) AS due_on
    FROM history.assessments
    JOIN work_links USING (source, lms_course_id)
    LEFT JOIN members USING (course_id, source, lms_course_id, lms_user_id, start_date)
    WHERE lms_user_id IS NULL OR student_id IS NOT NULL
    ORDER BY known_at DESC NULLS LAST, due_at DESC NULLS LAST, weight, kind
)
SELECT
    course_id, assessment_id, student_id, known_from,
    lead(known_from, 1, DATE '9999-12-31') OVER (PARTITION BY course_id, assessment_id, student_id ORDER BY known_from),
    kind, due_on, weight
FROM versions
ORDER BY course_id;
