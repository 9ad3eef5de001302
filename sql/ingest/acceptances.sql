-- Takes: $check_name, $as_of, $source.
SELECT run_id
FROM acceptances
WHERE check_name = $check_name AND as_of = $as_of AND (source IS NULL OR source = $source)
