-- The stored model that came from these inputs, if its card has been published too.
-- Takes: $digest.
SELECT arrays
FROM risk_models
SEMI JOIN published.model_cards USING (model_version)
WHERE digest = $digest
