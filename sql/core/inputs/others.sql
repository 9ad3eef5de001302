-- One row per course, with a digest of its rows in those tables of fact_digests that are always built whole.
SELECT course_id, hash(sum(digest)) AS inputs
FROM (
    SELECT course_id, hash(hash(*COLUMNS(*))) AS digest FROM holds
    UNION ALL
    SELECT course_id, hash(hash(*COLUMNS(*))) FROM student_values
)
GROUP BY course_id
