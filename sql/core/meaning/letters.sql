-- One row per letter grade that means the same nearly everywhere, among the students of $source.
-- Takes: $source, $as_of.
WITH usual (letter, meaning) AS (VALUES ('A', 'pass'), ('B', 'pass'), ('F', 'fail'), ('W', 'withdrawn')),
taken AS (
    SELECT
        rtrim(grade, '+-') AS letter,
        CASE WHEN state <> 'enrolled' THEN state WHEN passed THEN 'pass' WHEN NOT passed THEN 'fail' END AS taken_as
    FROM enrolments
    SEMI JOIN (FROM history.extracts WHERE source = $source) USING (course_id)
    WHERE known_from <= $as_of AND $as_of < known_until AND state NOT IN ('vanished', 'staff')
)
SELECT
    letter,
    meaning,
    count(*) AS students,
    -- Sites differ on whether a W is a failure, a withdrawal or a drop.
    count(*) FILTER (if(letter = 'W', taken_as = 'pass', taken_as <> meaning)) AS otherwise,
    min(taken_as) FILTER (taken_as <> meaning) AS read_as
FROM taken
JOIN usual USING (letter)
WHERE taken_as IS NOT NULL
GROUP BY letter, meaning
ORDER BY letter
