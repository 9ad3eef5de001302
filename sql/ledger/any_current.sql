-- One row if any part of a result was made by today's method.
-- Takes: $result, $method.
SELECT part FROM ledger WHERE result = $result AND method = $method LIMIT 1
