-- One row per course in `stated`, with the code that a statement gives it tonight or gave it before.
-- Failing those, it has the code that its address implies.
-- Takes: stated, $source.
WITH stored AS (
    SELECT lms_course_id, arg_max(code, read_after) AS stored_code
    FROM history.lms_courses
    WHERE source = $source
    GROUP BY lms_course_id
)
SELECT lms_course_id, coalesce(code, stored_code, implied_code) AS code
FROM stated
LEFT JOIN stored USING (lms_course_id)
WHERE lms_course_id IS NOT NULL
