-- The dates on which an extract of $source changed something that can be judged again.
-- Takes: $source.
SELECT DISTINCT extract_date FROM history.records WHERE source = $source AND as_read IS NOT NULL ORDER BY ALL
