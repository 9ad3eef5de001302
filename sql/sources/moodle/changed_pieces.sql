-- One row per piece of work that must be translated for $staged_table, given `digests` of its parts.
-- Any other would give nothing new: the same rows were translated before, by the same code, and
-- history still has all that came of it. A row that was quarantined or deleted shows in the count.
-- DuckDB only XORs a last argument into a hash, so the parts hash each row twice before they add it.
-- Takes: digests, $staged_table, $newest, $read_with, $given, $knows_releases, $source.
WITH today AS (
    SELECT
        assessment_id,
        CASE WHEN bool_or(waits) IS NOT TRUE AND $newest::BIGINT IS NOT NULL
            THEN hash(sum(digest), $read_with::VARCHAR, $given::VARCHAR[], $knows_releases::BOOLEAN)
        END AS digest
    FROM digests
    GROUP BY assessment_id
),
stored AS (
    SELECT assessment_id, count(*) AS rows
    FROM query_table('history.' || $staged_table)
    WHERE source = $source
    GROUP BY assessment_id
)
FROM (SELECT today.*, coalesce(rows, 0) AS rows FROM today LEFT JOIN stored USING (assessment_id))
ANTI JOIN (FROM translated_pieces WHERE source = $source AND table_name = $staged_table)
    USING (assessment_id, digest, rows)
