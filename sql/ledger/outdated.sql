-- The place of each of `entries` that the ledger does not have with today's method and inputs, and why.
-- Takes: entries, $result, $method.
SELECT place, CASE bool_or(method = $method) WHEN true THEN 'inputs' WHEN false THEN 'method' ELSE 'missing' END AS fault
FROM entries
LEFT JOIN (FROM ledger WHERE result = $result) AS made ON made.part = entries.part AND made.day IS NOT DISTINCT FROM entries.day
GROUP BY place
HAVING bool_or(method = $method AND made.inputs = entries.inputs) IS NOT TRUE
ORDER BY place
