-- One row per forgotten account whose id has just gone to someone else: a row of forgotten that ends its period.
-- Takes: tonight.
SELECT DISTINCT source, digest, from_read, read_after - 1 AS to_read
FROM (SELECT *, sha256(lms_user_id) AS digest FROM staged.lms_users)
JOIN (
    SELECT source, digest, from_read FROM forgotten GROUP BY ALL HAVING count(to_read) = 0
) USING (source, digest)
JOIN tonight USING (source)
WHERE read_after > 0 AND (created_at >= read_after OR ids_reused)
    AND sha256(student_id) NOT IN (SELECT digest FROM forgotten WHERE source IS NULL)
