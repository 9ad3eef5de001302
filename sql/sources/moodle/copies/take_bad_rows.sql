-- One row per bad row of a copy, which then has only good ones.
-- Takes: {table}.
DELETE FROM {table} WHERE fault IS NOT NULL RETURNING read_at_row AS row, fault AS problem
