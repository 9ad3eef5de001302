ALTER TABLE knowledge RENAME TO fact_digests;
ALTER TABLE schema_version ADD COLUMN schema_digest VARCHAR;

-- Format 1 took an erasure or a deletion for late data. Dates scored before one start afresh.
UPDATE scored_dates SET world_digest = ''
WHERE run_id < (SELECT max(run_id) FROM published.runs WHERE command IN ('forget', 'prune'));
