-- One row per snapshot, with digests of every fact known by its date.
-- Takes: snapshots.
WITH of_course AS (
    SELECT course_id, as_of, sum(digest) AS digest
    FROM fact_digests
    JOIN snapshots USING (course_id)
    WHERE known_on <= as_of
    GROUP BY ALL
),
of_world AS (
    SELECT as_of, sum(digest) AS digest
    FROM (SELECT DISTINCT as_of FROM snapshots)
    JOIN (SELECT known_on, sum(digest) AS digest FROM fact_digests GROUP BY ALL) ON known_on <= as_of
    GROUP BY ALL
)
SELECT
    course_id,
    as_of,
    coalesce(of_course.digest, 0)::VARCHAR AS course_digest,
    coalesce(of_world.digest, 0)::VARCHAR AS world_digest
FROM snapshots
LEFT JOIN of_course USING (course_id, as_of)
LEFT JOIN of_world USING (as_of)
