-- The place of each of `entries` that the ledger does not have with today's method and inputs.
-- Takes: entries, $result, $method.
SELECT place
FROM entries
ANTI JOIN (FROM ledger WHERE result = $result AND method = $method) AS made
    ON made.part = entries.part AND made.day IS NOT DISTINCT FROM entries.day AND made.inputs = entries.inputs
ORDER BY place
