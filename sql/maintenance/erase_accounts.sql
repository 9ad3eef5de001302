-- Deletes the accounts in `erased` from a table.
DELETE FROM {table} AS stored
USING (
    SELECT seen.*
    FROM (SELECT DISTINCT source, lms_user_id FROM {table}) AS seen
    SEMI JOIN erased ON erased.source = seen.source AND digest = sha256(lms_user_id)
) AS account
WHERE stored.source = account.source AND stored.lms_user_id = account.lms_user_id;
