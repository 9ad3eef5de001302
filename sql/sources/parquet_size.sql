-- One row, with the bytes that some Parquet files say they unpack to. A value takes at least one.
-- Takes: $files.
SELECT coalesce(sum(greatest(total_uncompressed_size, num_values)), 0) FROM parquet_metadata($files)
