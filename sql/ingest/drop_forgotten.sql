-- Takes the students who were forgotten, and their accounts, out of the staged rows.
-- `reused` ends the periods of some accounts, and $other_ids are further ids of the same people.
CREATE TEMP TABLE forgotten_students AS
SELECT digest FROM forgotten WHERE source IS NULL UNION SELECT sha256(unnest($other_ids::VARCHAR[]));

-- An id that differs only in letter case or leading zeros is theirs too, unless it is another student's.
CREATE TEMP TABLE listed_students AS
SELECT student_id AS listed_id FROM history.records UNION SELECT student_id FROM staged.records UNION SELECT student_id FROM accounts;

CREATE OR REPLACE TEMP MACRO is_forgotten(id) AS
    sha256(id) IN (FROM forgotten_students)
    OR (sha256(loose(id)) IN (FROM forgotten_students) AND (id IN (SELECT listed_id FROM listed_students)) IS NOT TRUE);

CREATE TEMP TABLE forgotten_accounts AS
WITH seen AS (
    SELECT source, lms_user_id, student_id FROM staged.lms_users
    UNION SELECT source, lms_user_id, NULL FROM staged.events
    UNION SELECT source, lms_user_id, NULL FROM staged.lms_enrolments
    UNION SELECT source, lms_user_id, NULL FROM staged.assessments
    UNION SELECT source, lms_user_id, NULL FROM staged.submissions
    UNION SELECT source, lms_user_id, NULL FROM staged.marks
),
with_accounts AS (
    SELECT source FROM staged.lms_users UNION SELECT source FROM history.lms_users
),
named AS (
    SELECT source, lms_user_id, if(source IN (FROM with_accounts), student_id, lms_user_id) AS id
    FROM seen
)
SELECT source, lms_user_id, 0 AS from_read, open_ended() AS to_read
FROM named
WHERE is_forgotten(id)
UNION
SELECT seen.source, lms_user_id, coalesce(from_read, 0), coalesce(min(to_read), open_ended())
FROM seen
JOIN (FROM forgotten UNION ALL FROM reused) AS ids ON ids.source = seen.source AND digest = sha256(lms_user_id)
GROUP BY ALL;

DELETE FROM staged.events AS event USING forgotten_accounts AS account
WHERE event.source = account.source AND event.lms_user_id = account.lms_user_id
    AND greatest(occurred_at, 0) BETWEEN from_read AND to_read;

-- The other tables tell of whoever has the account now.
DELETE FROM forgotten_accounts WHERE to_read < open_ended();
DELETE FROM staged.lms_users WHERE (source, lms_user_id) IN (SELECT source, lms_user_id FROM forgotten_accounts);
DELETE FROM staged.lms_enrolments WHERE (source, lms_user_id) IN (SELECT source, lms_user_id FROM forgotten_accounts);
DELETE FROM staged.assessments WHERE (source, lms_user_id) IN (SELECT source, lms_user_id FROM forgotten_accounts);
DELETE FROM staged.submissions WHERE (source, lms_user_id) IN (SELECT source, lms_user_id FROM forgotten_accounts);
DELETE FROM staged.marks WHERE (source, lms_user_id) IN (SELECT source, lms_user_id FROM forgotten_accounts);
DELETE FROM staged.records WHERE sha256(student_id) IN (FROM forgotten_students);
DELETE FROM staged.attributes WHERE sha256(student_id) IN (FROM forgotten_students);
DELETE FROM staged.student_values WHERE is_forgotten(student_id);

DROP MACRO is_forgotten;
DROP TABLE forgotten_students;
DROP TABLE listed_students;
DROP TABLE forgotten_accounts;
