-- One row per snapshot, with digests of every fact known by its date.
WITH of_course AS (
    SELECT course_id, as_of, coalesce(sum(knowledge.digest), 0) AS digest
    FROM snapshots
    LEFT JOIN knowledge USING (course_id)
    WHERE knowledge.known_on IS NULL OR knowledge.known_on <= as_of
    GROUP BY ALL
),
by_day AS (
    SELECT known_on, sum(sum(digest)) OVER (ORDER BY known_on) AS digest
    FROM knowledge
    GROUP BY known_on
)
SELECT
    course_id,
    as_of,
    coalesce(of_course.digest, 0)::VARCHAR AS course_digest,
    coalesce(by_day.digest, 0)::VARCHAR AS world_digest
FROM snapshots
LEFT JOIN of_course USING (course_id, as_of)
ASOF LEFT JOIN by_day ON as_of >= by_day.known_on
