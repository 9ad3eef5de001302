-- Takes the students who were forgotten, and their accounts, out of the staged rows.
CREATE OR REPLACE TEMP TABLE forgotten_accounts AS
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
SELECT source, lms_user_id
FROM named
WHERE sha256(id) IN (SELECT digest FROM forgotten WHERE source IS NULL)
UNION
SELECT seen.source, lms_user_id
FROM seen
JOIN forgotten ON forgotten.source = seen.source AND digest = sha256(lms_user_id);

DELETE FROM staged.events WHERE (source, lms_user_id) IN (FROM forgotten_accounts);
DELETE FROM staged.lms_users WHERE (source, lms_user_id) IN (FROM forgotten_accounts);
DELETE FROM staged.lms_enrolments WHERE (source, lms_user_id) IN (FROM forgotten_accounts);
DELETE FROM staged.assessments WHERE (source, lms_user_id) IN (FROM forgotten_accounts);
DELETE FROM staged.submissions WHERE (source, lms_user_id) IN (FROM forgotten_accounts);
DELETE FROM staged.marks WHERE (source, lms_user_id) IN (FROM forgotten_accounts);
DELETE FROM staged.records WHERE sha256(student_id) IN (SELECT digest FROM forgotten WHERE source IS NULL);
DELETE FROM staged.attributes WHERE sha256(student_id) IN (SELECT digest FROM forgotten WHERE source IS NULL);
