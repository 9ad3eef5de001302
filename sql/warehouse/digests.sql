-- One row per snapshot, with digests of every fact known by its date.
WITH of_course AS (
    SELECT course_id, known_on, sum(digest) OVER (PARTITION BY course_id ORDER BY known_on) AS digest
    FROM fact_digests
    SEMI JOIN snapshots USING (course_id)
),
of_world AS (
    SELECT known_on, sum(sum(digest)) OVER (ORDER BY known_on) AS digest FROM fact_digests GROUP BY known_on
)
SELECT
    snapshots.course_id,
    as_of,
    coalesce(of_course.digest, 0)::VARCHAR AS course_digest,
    coalesce(of_world.digest, 0)::VARCHAR AS world_digest
FROM snapshots
ASOF LEFT JOIN of_course ON of_course.course_id = snapshots.course_id AND as_of >= of_course.known_on
ASOF LEFT JOIN of_world ON as_of >= of_world.known_on
