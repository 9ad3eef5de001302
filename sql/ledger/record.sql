-- Puts `entries` in the ledger, in place of those for the same parts.
-- Takes: entries, $result, $method.
DELETE FROM ledger USING entries
WHERE result = $result AND ledger.part = entries.part AND ledger.day IS NOT DISTINCT FROM entries.day;

INSERT INTO ledger SELECT $result, part, day, $method, inputs FROM entries;
