-- One row per student on a registrar's roll who is in the course's activity source, and since when.
WITH roll AS (
    SELECT DISTINCT course_id, student_id FROM history.records
),
roll_accounts AS MATERIALIZED (
    FROM roll JOIN accounts USING (student_id)
),
with_accounts AS (
    SELECT course_id, student_id, min(coalesce(created_on, DATE '0001-01-01')) AS account_from
    FROM roll_accounts
    SEMI JOIN course_links USING (course_id, source)
    GROUP BY ALL
),
-- Where no source lists its accounts, a student who never came is silent, not missing: unless
-- people do come and not one is on the roll, which means that the ids are of different kinds.
without_lists AS (
    FROM (
        SELECT course_id FROM course_links
        EXCEPT SELECT course_id FROM course_links SEMI JOIN history.lms_users USING (source)
    )
    ANTI JOIN (
        SELECT course_id
        FROM (FROM course_links ANTI JOIN with_accounts USING (course_id))
        JOIN lms_days USING (source, lms_course_id)
        WHERE exclusion IS NULL
    ) USING (course_id)
)
FROM with_accounts ANTI JOIN without_lists USING (course_id)
UNION ALL
SELECT course_id, student_id, DATE '0001-01-01' FROM roll SEMI JOIN without_lists USING (course_id)
