-- One row per ordered pair of measures among a model's training students.
SELECT first_label, second_label, correlation
FROM feature_correlations
WHERE model_version = $model_version AND as_of <= $as_of
ORDER BY first_label, second_label;
