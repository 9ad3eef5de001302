-- One row: the last date up to $until on which anything was published under these $ids.
-- Takes: $until, $ids.
SELECT max(as_of)
FROM (
    SELECT as_of, student_id FROM published.student_scores
    UNION ALL SELECT as_of, student_id FROM published.return_scores
    UNION ALL SELECT as_of, student_id FROM published.replaced_rows
)
WHERE as_of <= $until AND student_id IN (SELECT unnest($ids::VARCHAR[]));
