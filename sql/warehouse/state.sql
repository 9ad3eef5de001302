-- Takes: $key.
SELECT value FROM state WHERE key = $key
