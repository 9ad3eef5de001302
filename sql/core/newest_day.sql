-- The last day of which any source has told. The core never reads the clock.
SELECT greatest((SELECT max(date) FROM source_days), (SELECT max(extract_date) FROM history.extracts), DATE '0001-01-01')
