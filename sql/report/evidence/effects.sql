-- One row per outcome of the trial, as last evaluated.
-- Takes: $as_of.
FROM outreach_effects
WHERE as_of <= $as_of
QUALIFY as_of = max(as_of) OVER ()
ORDER BY rule DESC, list_position(['active_days_28d', 'withdrew_28d', 'passed'], outcome);
