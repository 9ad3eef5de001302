-- The test to show: the newest replay by `stillhere evaluate`, or else the model's own.
-- Takes: $as_of, $model_version.
SELECT model_version, as_of, validation
FROM model_metrics
WHERE as_of <= $as_of AND metric = 'auroc' AND model_version IN ('replay', $model_version)
ORDER BY model_version = 'replay' DESC, as_of DESC, validation
LIMIT 1;
