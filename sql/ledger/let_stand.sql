-- Takes: changes, $results.
UPDATE ledger SET inputs = changes.new FROM changes WHERE inputs = changes.old AND list_contains($results::VARCHAR[], result)
