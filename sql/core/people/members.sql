-- One row per link and account whose rows count for a student in `rolls`, with the period in which they do.
-- Students are tied to their accounts first: by source alone, every account meets every course.
-- Takes: rolls.
WITH held AS (
    SELECT
        accounts.*, coalesce(person_id, student_id) AS person_id,
        count(*) OVER (PARTITION BY source, lms_user_id, from_read) > 1 AS had_other_ids
    FROM accounts
    LEFT JOIN people USING (student_id)
),
candidates AS MATERIALIZED (
    SELECT course_id, roll.student_id, start_date, end_date, held.* EXCLUDE (student_id, person_id)
    FROM (SELECT DISTINCT course_id, student_id, person_id FROM rolls) AS roll
    JOIN courses USING (course_id)
    JOIN held USING (person_id)
    WHERE known_until > end_date
),
students_accounts AS (
    FROM candidates WHERE NOT had_other_ids
    UNION ALL
    FROM candidates
    WHERE had_other_ids
    QUALIFY row_number() OVER (PARTITION BY course_id, source, lms_user_id, from_read ORDER BY known_until) = 1
)
SELECT
    * EXCLUDE (account.from_read, account.to_read, link.from_read, link.to_read, known_until, had_other_ids),
    greatest(account.from_read, link.from_read) AS from_read,
    least(account.to_read, link.to_read) AS to_read
FROM students_accounts AS account
JOIN course_links AS link USING (course_id, source)
WHERE account.from_read <= link.to_read AND link.from_read <= account.to_read
