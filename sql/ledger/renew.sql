-- Makes `entries` the only ones of a result, and gives one row per part that has come, gone or changed.
-- Takes: entries, $result, $method.
MERGE INTO ledger
USING entries ON result = $result AND ledger.part = entries.part AND ledger.day IS NOT DISTINCT FROM entries.day
WHEN MATCHED AND (ledger.method = $method AND ledger.inputs = entries.inputs) IS NOT TRUE
    THEN UPDATE SET method = $method, inputs = entries.inputs
WHEN NOT MATCHED THEN INSERT VALUES ($result, entries.part, entries.day, $method, entries.inputs)
WHEN NOT MATCHED BY SOURCE AND result = $result THEN DELETE
RETURNING part, day
