-- The rows of return_forecast for the last date that was run, the largest groups first.
-- Takes: $last_run.
FROM return_forecast WHERE as_of = $last_run ORDER BY is_optional, term, students DESC, group_name
