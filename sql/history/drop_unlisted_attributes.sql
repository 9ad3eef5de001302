-- Takes: $listed.
DELETE FROM protected_attributes WHERE NOT list_contains($listed::VARCHAR[], attribute)
