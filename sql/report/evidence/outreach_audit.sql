-- The newest audit of who was listed and reached.
-- Takes: $as_of.
FROM fairness_audit
WHERE model_version = 'outreach' AND as_of <= $as_of
QUALIFY as_of = max(as_of) OVER ()
ORDER BY attribute, group_name NOT ILIKE 'under %', group_name, metric;
