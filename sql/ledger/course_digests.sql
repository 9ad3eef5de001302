-- One row per snapshot of which anything was known, with a digest of it.
-- Takes: snapshots.
SELECT course_id, as_of, sum(digest)::VARCHAR AS digest
FROM fact_digests
JOIN snapshots USING (course_id)
WHERE known_on <= as_of
GROUP BY ALL
