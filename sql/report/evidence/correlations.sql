-- One row per ordered pair of measures among a model's training students.
-- Takes: $model_version, $as_of.
SELECT first_label, second_label, correlation
FROM feature_correlations
WHERE model_version = $model_version AND as_of <= $as_of
ORDER BY first_label, second_label;
