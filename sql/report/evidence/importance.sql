-- One row per kind of importance and feature of a model, most important first.
-- Takes: $model_version, $as_of.
SELECT kind, label, importance
FROM feature_importance
WHERE model_version = $model_version AND as_of <= $as_of
ORDER BY kind, importance DESC, label;
