-- One row per account. An old file is not read against a newer one that has since gone.
-- An account's id has a prefix, so that it is never taken for a student's or for another platform's.
-- Takes: d2l_users, $is_whole.
SELECT file, row, 'user:' || UserId AS lms_user_id, StudentId AS student_id, CreationDate AS created_at
FROM d2l_users
WHERE is_latest AND (is_new OR $is_whole)
ORDER BY UserId
