-- One row per scorer, week and metric of a test.
-- Takes: test.
SELECT scorer, week, metric, value, low, high, students
FROM model_metrics
SEMI JOIN test USING (model_version, as_of)
ORDER BY scorer, metric, week;
