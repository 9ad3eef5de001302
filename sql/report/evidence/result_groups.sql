-- One row per group of a model's training students. Groups under ten are never shown.
-- Takes: $model_version, $as_of.
FROM result_groups
WHERE model_version = $model_version AND as_of <= $as_of AND students >= 10
ORDER BY dimension, position;
