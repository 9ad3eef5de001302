-- One row per band of p_fail in a test.
-- Takes: test.
SELECT students, predicted, observed, low, high
FROM model_calibration
SEMI JOIN test USING (model_version, as_of)
ORDER BY band;
