-- One row per account that cannot log in today, dated by its last edit.
-- Takes: stored_states, moodle_user, $knew_suspensions, $last_read, $newest.
SELECT
    id AS account,
    CASE
        -- The last read found it on a roll, so the suspension came later and left no time.
        WHEN $knew_suspensions AND (timemodified > $last_read) IS NOT TRUE
            AND id IN (SELECT account FROM stored_states WHERE was_enrolled) THEN $newest
        ELSE coalesce(nullif(timemodified, 0), $newest)
    END AS suspended_at
FROM moodle_user
WHERE suspended = 1 OR auth = 'nologin'
