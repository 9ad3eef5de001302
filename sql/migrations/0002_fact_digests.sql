ALTER TABLE knowledge RENAME TO fact_digests;
ALTER TABLE schema_version ADD COLUMN schema_digest VARCHAR;
