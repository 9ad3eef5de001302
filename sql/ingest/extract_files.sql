-- Takes: $source.
SELECT DISTINCT extract_date, file FROM staged.records WHERE source = $source
