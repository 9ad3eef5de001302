-- One month of a table as a Parquet file. The leading columns are its keys, and give the order.
-- Takes: {table}, {day}, $days, $undated, $keys, $path.
COPY (
    SELECT * FROM published.{table}
    WHERE {day} IN $days::DATE[] OR ($undated AND {day} IS NULL)
    ORDER BY COLUMNS($keys)
) TO $path (FORMAT parquet, COMPRESSION zstd);
