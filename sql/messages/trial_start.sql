-- One row: the date of the trial's first real message that was randomised, or NULL.
-- Takes: $trial_name.
SELECT min(as_of)
FROM published.messages
WHERE trial_name = $trial_name AND NOT replayed AND (holdout_share > 0 OR wording IS NOT NULL);
