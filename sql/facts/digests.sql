-- One row per day with facts known by $horizon, and a digest of its rows in each published table.
-- A course's start and its staff decide which of its facts are left out, and with no student all are.
-- Takes: enrolled, $horizon.
WITH cuts AS (
    SELECT course_id, hash(start_date, bit_xor(hash(student_id)) FILTER (is_staff)) AS cut
    FROM enrolled
    GROUP BY course_id, start_date
    HAVING NOT bool_and(is_staff)
)
SELECT
    dated AS day,
    (sum(COLUMNS('^(daily_activity|enrolment_history|deadlines|student_work)$') + cut))::VARCHAR AS '\1'
FROM (
    FROM fact_digests
    UNION ALL BY NAME
    SELECT course_id, as_of AS dated, as_of AS known_on, sum(hash(hash(course_id, assessment_id, due_on, required, title))) AS deadlines
    FROM titled_assessments()
    WHERE title IS NOT NULL
    GROUP BY ALL
)
JOIN cuts USING (course_id)
WHERE known_on <= $horizon
GROUP BY dated
