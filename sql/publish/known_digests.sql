-- One row per day of a table of facts, with the digest that the ledger has for it.
-- An erasure or a deletion takes rows out before the next run, and shows in their number.
-- Takes: {table}, {day}, $result.
SELECT day, rows || ':' || hash(method, inputs) AS digest
FROM (SELECT {day} AS day, count(*) AS rows FROM published.{table} GROUP BY 1)
LEFT JOIN (FROM ledger WHERE result = $result) USING (day);
