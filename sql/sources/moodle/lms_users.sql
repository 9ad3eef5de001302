-- One row per account. Deleting one blanks its idnumber, and scrambles its username and address.
-- Takes: moodle_user, $tells_by_name, $by_id.
SELECT
    id AS lms_user_id,
    CASE
        -- Moodle installs its guest as user 1, and proposes admin as its administrator's name.
        WHEN $tells_by_name AND idnumber IS NULL
            AND coalesce(username IN ('guest', 'admin'), id = '1') THEN NULL
        WHEN $by_id THEN id
        WHEN deleted IS DISTINCT FROM 1 THEN coalesce(idnumber, username, email, userid)
    END AS student_id,
    nullif(timecreated, 0) AS created_at,
    TRY_CAST(id AS BIGINT) AS row
FROM moodle_user
