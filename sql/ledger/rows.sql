-- The rows of a result's table whose key is among those `wanted`.
-- Takes: {table}, wanted.
FROM {table} NATURAL SEMI JOIN wanted
