-- One row per comparison and outcome of the trial of messages, as last measured.
-- Takes: $as_of.
FROM message_effects
WHERE as_of <= $as_of
QUALIFY as_of = max(as_of) OVER ()
ORDER BY kind, comparison LIKE '% a', comparison, outcome;
