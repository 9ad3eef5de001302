-- The lowest id among the rows later than a time. A plain min(id) would tempt the planner to walk
-- the primary key from its start, in place of the index on the time.
SELECT min(id + 0) FROM {table} WHERE {columns} > %s
