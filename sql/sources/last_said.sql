-- One row per key in `stored`, with its newest facts and their time.
-- Takes: stored.
SELECT key, arg_max(facts, coalesce(known_at, 0)) AS facts, max(coalesce(known_at, 0)) AS last_at
FROM stored
GROUP BY key
