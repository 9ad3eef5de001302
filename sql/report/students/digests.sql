-- One row per course in `lines`, with a digest of what its students' details take besides its facts.
-- Takes: lines, weekly_dates, $as_of.
WITH parts AS (
    SELECT course_id, hash(hash(*COLUMNS(*))) AS digest FROM lines
    UNION ALL
    SELECT course_id, hash(course_id, due_on) FROM deadlines WHERE as_of <= $as_of AND due_on > $as_of
    UNION ALL
    SELECT course_id, hash(hash(assessment_id, as_of, title)) FROM deadlines WHERE as_of <= $as_of AND title IS NOT NULL
    UNION ALL
    SELECT course_id, runs FROM weekly_dates
)

SELECT course_id, sum(digest)::VARCHAR AS digest FROM parts SEMI JOIN lines USING (course_id) GROUP BY course_id;
