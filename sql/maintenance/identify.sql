-- One row per id under which a person is stored, or could come back: their $student_ids, the other
-- spellings of those, and their accounts, each for as long as it was theirs. Ids that differ in letter
-- case or leading zeros are one student's, unless the registrar has both.
-- Takes: paired_accounts, $student_ids.
WITH students AS (
    SELECT student_id FROM history.records UNION SELECT student_id FROM accounts
),

given AS (
    SELECT unnest($student_ids::VARCHAR[]) AS student_id
),

alike AS (
    SELECT student_id, loose(student_id) AS plain
    FROM (
        FROM students UNION SELECT student_id FROM history.lms_users
        UNION SELECT student_id FROM history.student_values UNION SELECT student_id FROM paired_accounts
        UNION SELECT student_id FROM history.awards UNION FROM given
    )
    WHERE plain IN (SELECT loose(student_id) FROM given)
    QUALIFY count_if(student_id IN (FROM students)) OVER (PARTITION BY plain) <= 1
),

own AS (
    FROM given UNION SELECT unnest([student_id, plain]) FROM alike
),

versions AS (
    SELECT
        *,
        if(read_after = min(read_after) OVER account, 0, read_after) AS from_read,
        lead(read_after - 1, 1, open_ended()) OVER account AS to_read
    FROM history.lms_users
    WINDOW account AS (PARTITION BY source, lms_user_id ORDER BY read_after)
),

own_accounts AS (
    -- An account that bore their id by mistake is not theirs.
    SELECT source, lms_user_id, from_read, to_read
    FROM accounts
    SEMI JOIN own USING (student_id)
    WHERE known_until = DATE '9999-12-31'
    UNION
    -- Someone whom no registrar lists has no row in accounts.
    SELECT source, lms_user_id, from_read, to_read
    FROM versions
    SEMI JOIN own USING (student_id)
    ANTI JOIN accounts
        ON accounts.source = versions.source AND accounts.lms_user_id = versions.lms_user_id
        AND read_after BETWEEN accounts.from_read AND accounts.to_read
    UNION
    SELECT source, lms_user_id, 0, open_ended() FROM paired_accounts SEMI JOIN own USING (student_id)
    UNION
    -- A source with no table of users names the student in each row.
    SELECT source, lms_user_id, 0, open_ended()
    FROM lms_days
    SEMI JOIN own ON own.student_id = lms_user_id
    ANTI JOIN history.lms_users USING (source)
    ANTI JOIN accounts USING (source, lms_user_id)
    ANTI JOIN paired_accounts USING (source, lms_user_id)
),

-- An earlier holder who was erased has left no other trace.
taken_over AS (
    SELECT source, digest, max(to_read) + 1 AS taken_at FROM forgotten GROUP BY ALL
)

SELECT NULL::VARCHAR AS source, sha256(student_id) AS digest, NULL::BIGINT AS from_read, NULL::BIGINT AS to_read
FROM own
UNION
SELECT source, digest, nullif(greatest(from_read, if(taken_at <= to_read, taken_at, 0)), 0), nullif(to_read, open_ended())
FROM (SELECT *, sha256(lms_user_id) AS digest FROM own_accounts)
LEFT JOIN taken_over USING (source, digest)
ORDER BY ALL;
