-- Adds to fact_digests, under no course, whatever brings each day's total back to what it was `before`.
-- Takes: before.
DELETE FROM fact_digests WHERE course_id = '';

INSERT INTO fact_digests BY NAME
SELECT '' AS course_id, known_on, sum(digest) AS digest
FROM (
    SELECT known_on, digest::HUGEINT AS digest FROM before
    UNION ALL
    SELECT known_on, -digest FROM fact_digests
)
GROUP BY known_on
HAVING sum(digest) <> 0;
