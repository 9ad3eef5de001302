-- One row per day with facts known by $horizon, and a digest of its rows in each published table.
-- A course's start and its staff decide which of its facts are left out, and with no student all are.
-- Takes: enrolled, titled, $horizon.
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
    SELECT course_id, titled_on AS dated, titled_on AS known_on, digest::HUGEINT AS deadlines FROM titled
)
JOIN cuts USING (course_id)
WHERE known_on <= $horizon
GROUP BY dated
