-- Deletes the accounts in `erased` from a table, for the periods in which they were the student's.
-- Takes: {table}, {time}, erased.
DELETE FROM {table} AS stored
USING (
    SELECT seen.*, coalesce(from_read, 0) AS since, coalesce(min(to_read), open_ended()) AS until
    FROM (SELECT DISTINCT source, lms_user_id FROM {table}) AS seen
    JOIN erased ON erased.source = seen.source AND digest = sha256(lms_user_id)
    GROUP BY ALL
) AS account
WHERE stored.source = account.source AND stored.lms_user_id = account.lms_user_id
    AND greatest({time}, 0) BETWEEN since AND until
RETURNING *;
