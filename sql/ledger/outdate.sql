-- The inputs stay, since they still tell which published dates have had late data.
-- Takes: $results.
UPDATE ledger SET method = '' WHERE list_contains($results::VARCHAR[], result)
