ALTER TABLE knowledge RENAME TO fact_digests;
ALTER TABLE schema_version ADD COLUMN schema_digest VARCHAR;

-- Format 1 took an erasure or a deletion for late data. Dates scored before one start afresh.
UPDATE scored_dates SET world_digest = ''
WHERE run_id < (SELECT max(run_id) FROM published.runs WHERE command IN ('forget', 'prune'));

ALTER TABLE scored_dates RENAME COLUMN recipe_digest TO method_digest;
DELETE FROM state WHERE key = 'cache';
-- Its rows repeated columns of student_scores. The next run fills it with what the models read.
DROP TABLE rfd_features;
CREATE TABLE rfd_features (
    course_id VARCHAR, as_of DATE, recipe VARCHAR, threshold BIGINT, student_id VARCHAR,
    enrolled BOOLEAN, frequency DOUBLE, recency DOUBLE, duration DOUBLE, day_length DOUBLE
);
