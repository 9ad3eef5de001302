-- Today's accounts are about to be read with ids of another kind. Earlier holders of their numbers keep theirs.
-- Takes: $source.
UPDATE history.lms_users AS old
SET student_id = NULL
FROM (
    SELECT source, lms_user_id, arg_max_null(created_at, read_after) AS created_at FROM history.lms_users GROUP BY ALL
) AS newest
WHERE old.source = newest.source AND old.lms_user_id = newest.lms_user_id
    AND is_remade(old.created_at, newest.created_at) IS NOT TRUE
    AND old.source = $source AND old.source IN (SELECT source FROM staged.lms_users)
