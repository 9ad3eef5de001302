-- Adds the ids in `erased` to those that ingest keeps out.
INSERT INTO forgotten SELECT source, digest FROM erased EXCEPT FROM forgotten;
