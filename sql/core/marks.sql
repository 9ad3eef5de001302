-- Fills marks. Of several versions on one day, the last stands.
DELETE FROM marks;
INSERT INTO marks
WITH versions AS (
    SELECT
        course_id, assessment_id, student_id, local_date(known_at) AS known_from,
        -- Within one second the highest mark stands, so that row order cannot matter.
        arg_max_null(score, known_at + coalesce(score / 10, -0.5)) AS score
    FROM history.marks
    JOIN work_links USING (source, lms_course_id)
    JOIN members USING (course_id, source, lms_course_id, lms_user_id)
    GROUP BY ALL
)
SELECT
    course_id, assessment_id, student_id, known_from,
    lead(known_from, 1, DATE '9999-12-31') OVER (PARTITION BY course_id, assessment_id, student_id ORDER BY known_from),
    score
FROM versions
ORDER BY course_id;
