-- The stored forest that came from these inputs, if its card has been published too.
SELECT model_version, arrays
FROM forests
SEMI JOIN published.model_cards USING (model_version)
WHERE digest = $digest
