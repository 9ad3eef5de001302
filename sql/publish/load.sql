-- Fills those days from the Parquet files of the same version, so that the two cannot differ.
-- Takes: {table}, {day}, $files, $days, $undated.
INSERT INTO {table}
SELECT * FROM read_parquet($files, hive_partitioning = false)
WHERE {day} IN $days::DATE[] OR ($undated AND {day} IS NULL);
