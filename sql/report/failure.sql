-- Why the newest run for a date after the last good one failed, if one has been published.
-- Takes: $last_run, $as_of.
SELECT arg_max(coalesce(message, 'It was interrupted.'), run_id) AS failure
FROM runs
WHERE command = 'run' AND status IN ('failed', 'interrupted') AND as_of > $last_run AND as_of <= $as_of;
