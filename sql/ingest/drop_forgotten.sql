-- Takes the students who were forgotten, and their accounts, out of the staged rows.
-- `reused` ends the periods of some accounts, and $other_ids are further ids of the same people.
-- A source with no table of users may have Moodle's ids, or those of `student_crosswalk`, such as cards.
-- Takes: student_crosswalk, reused, $other_ids, $crosswalk, $with_moodle_ids.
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
unlisted AS (
    SELECT
        source, lms_user_id, coalesce(exact.student_id, alike.student_id) AS holder,
        holder IS NULL AND sha256(lms_user_id) IN (SELECT digest FROM forgotten WHERE source = $crosswalk) AS was_paired
    FROM (SELECT source, lms_user_id FROM seen UNION SELECT source, lms_user_id FROM lms_days)
    ANTI JOIN with_accounts USING (source)
    LEFT JOIN student_crosswalk AS exact USING (lms_user_id)
    LEFT JOIN (
        SELECT loose(lms_user_id) AS loose_id, min(student_id) AS student_id
        FROM student_crosswalk
        GROUP BY loose_id
        HAVING count(DISTINCT student_id) = 1
    ) AS alike ON loose_id = loose(lms_user_id)
),
registered AS (
    SELECT loose(student_id) FROM (SELECT student_id FROM history.records UNION SELECT student_id FROM staged.records)
),
-- A card's number may be another student's id, so a source is judged whole, as in paired_accounts.sql.
paired AS (
    FROM unlisted
    WINDOW whole AS (PARTITION BY source)
    QUALIFY count_if(holder IS NOT NULL OR was_paired) OVER whole
        >= greatest(1, count_if(loose(lms_user_id) IN (FROM registered)) OVER whole)
),
named AS (
    SELECT source, lms_user_id, was_paired, if(source IN (FROM with_accounts), student_id, coalesce(holder, lms_user_id)) AS id
    FROM seen
    LEFT JOIN paired USING (source, lms_user_id)
    UNION
    SELECT source, lms_user_id, was_paired, holder FROM unlisted WHERE loose(lms_user_id) NOT IN (FROM registered)
),
shared_ids AS (
    SELECT DISTINCT source, source AS issuer FROM seen
    UNION
    SELECT logs.source, with_accounts.source
    FROM (SELECT unnest($with_moodle_ids::VARCHAR[]) AS source) AS logs, with_accounts
)
SELECT source, lms_user_id, 0 AS from_read, open_ended() AS to_read
FROM named
WHERE was_paired OR is_forgotten(id)
UNION
SELECT seen.source, lms_user_id, coalesce(from_read, 0), coalesce(min(to_read), open_ended())
FROM seen
JOIN shared_ids USING (source)
JOIN (FROM forgotten UNION ALL FROM reused) AS ids ON ids.source = issuer AND digest = sha256(lms_user_id)
WHERE seen.source = issuer OR (seen.source, lms_user_id) NOT IN (SELECT source, lms_user_id FROM paired WHERE holder IS NOT NULL)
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
DELETE FROM staged.awards WHERE is_forgotten(student_id);

DROP MACRO is_forgotten;
DROP TABLE forgotten_students;
DROP TABLE listed_students;
DROP TABLE forgotten_accounts;
