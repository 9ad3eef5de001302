-- One row per pair of staged files that are versions of one extract, with nothing to order them.
-- Parts of an extract, such as campus and distance students, have few students in common.
-- Takes: $source.
WITH stated AS (
    SELECT file, extract_date, course_id, student_id, (state, passed, withdrawn_on) AS facts
    FROM staged.records
    WHERE source = $source AND problem IS NULL
),
sizes AS (
    SELECT file, extract_date, count(*) AS rows FROM stated GROUP BY ALL
),
shared AS (
    SELECT one.file AS one, other.file AS other, extract_date, count(*) AS rows
    FROM stated AS one
    JOIN stated AS other USING (extract_date, course_id, student_id)
    WHERE one.file < other.file
    GROUP BY ALL
    HAVING bool_or(one.facts IS DISTINCT FROM other.facts)
)
SELECT one, other, extract_date
FROM shared
JOIN sizes USING (extract_date)
WHERE sizes.file IN (one, other)
GROUP BY one, other, extract_date, shared.rows
HAVING 2 * shared.rows > max(sizes.rows)
ORDER BY ALL
LIMIT 1
