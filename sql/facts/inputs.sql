-- One row per course, with a digest of its facts known by $horizon.
-- Takes: $horizon.
SELECT course_id, sum(digest)::VARCHAR FROM fact_digests WHERE known_on <= $horizon GROUP BY course_id
