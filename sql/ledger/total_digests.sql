-- One row per day on which something became known, with a digest of all that was known by then.
SELECT known_on AS as_of, (sum(sum(digest)) OVER (ORDER BY known_on))::VARCHAR AS digest
FROM fact_digests
GROUP BY known_on
ORDER BY known_on
