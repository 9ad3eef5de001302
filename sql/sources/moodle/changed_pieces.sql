-- One row per piece of work, with the `inputs` by which the ledger tells whether translating it for
-- $staged_table could give anything new: the `digests` of its parts, the code and settings that read
-- them, and the number of its stored rows, in which one that was quarantined or deleted shows.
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
SELECT
    assessment_id, digest, coalesce(rows, 0) AS stored_rows,
    concat_ws('/', $source, $staged_table, assessment_id) AS piece, digest || '/' || stored_rows AS inputs
FROM today
LEFT JOIN stored USING (assessment_id)
