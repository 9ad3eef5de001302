-- One row per id under which a student is stored, or could come back: their student_id, its other
-- spellings, and their accounts. Ids that differ in letter case or leading zeros are one student's,
-- as in core/macros, unless the registrar has both.
WITH students AS (
    SELECT student_id FROM history.records UNION SELECT student_id FROM accounts
),

spellings AS (
    SELECT student_id, regexp_replace(lower(student_id), '^0+(\d+)$', '\1') AS plain
    FROM (
        FROM students
        UNION SELECT student_id FROM history.lms_users
        UNION SELECT $student_id
    )
),

alike AS (
    FROM spellings WHERE plain = (SELECT plain FROM spellings WHERE student_id = $student_id)
),

own AS (
    SELECT $student_id AS student_id
    UNION
    SELECT unnest([student_id, plain])
    FROM alike
    WHERE (SELECT count(*) FROM alike SEMI JOIN students USING (student_id)) <= 1
),

own_accounts AS (
    SELECT source, lms_user_id FROM accounts SEMI JOIN own USING (student_id)
    UNION
    SELECT source, lms_user_id FROM history.lms_users SEMI JOIN own USING (student_id)
    UNION
    -- A source with no table of users names the student in each row.
    SELECT source, lms_user_id
    FROM lms_days
    SEMI JOIN own ON own.student_id = lms_user_id
    ANTI JOIN history.lms_users USING (source)
    ANTI JOIN accounts USING (source, lms_user_id)
)

SELECT NULL::VARCHAR AS source, sha256(student_id) AS digest FROM own
UNION
SELECT source, sha256(lms_user_id) FROM own_accounts
ORDER BY ALL;
