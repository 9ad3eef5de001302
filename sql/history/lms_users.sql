-- Deleting a user blanks their id in Moodle, so a blank never replaces a value.
CREATE TEMP TABLE merged_users AS
SELECT
    source,
    lms_user_id,
    arg_max(student_id, position) AS student_id,
    min(created_at) AS created_at
FROM (
    SELECT *, -1 AS position FROM history.lms_users
    UNION ALL
    SELECT source, lms_user_id, student_id, created_at, rowid FROM staged.lms_users WHERE problem IS NULL
)
GROUP BY source, lms_user_id;

DELETE FROM history.lms_users;
INSERT INTO history.lms_users FROM merged_users;
DROP TABLE merged_users;
