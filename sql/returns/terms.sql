-- One row per term that had an enrolment by $as_of, with the dates of its courses and a digest of its enrolments.
-- An early extract has only those who enrolled early, so a roll counts from the first one made in term.
-- Takes: $as_of.
WITH known AS (
    SELECT course_id, min(known_from) AS known_on FROM enrolments WHERE known_from <= $as_of GROUP BY course_id
),
digests AS (
    SELECT course_id, sum(enrolment_history) AS digest FROM fact_digests WHERE known_on <= $as_of GROUP BY course_id
),
rolls AS (
    SELECT course_id, if(min(made_on) >= courses.start_date, courses.start_date, min(made_on) FILTER (made_on >= courses.start_date)) AS rolled_on
    FROM history.extracts
    JOIN courses USING (course_id)
    GROUP BY course_id, courses.start_date
)
SELECT
    min(term) AS term,
    -- A course that runs all year, or begins early, does not stretch its term.
    quantile_disc(start_date, 0.25) AS start_date,
    quantile_disc(end_date, 0.5) AS end_date,
    min(greatest(rolled_on, known_on)) FILTER (rolled_on <= $as_of) AS rolled_on,
    concat(sum(digest), '/', (SELECT sum(hash(student_id, person_id)) FROM people)) AS facts
FROM courses
JOIN known USING (course_id)
LEFT JOIN digests USING (course_id)
LEFT JOIN rolls USING (course_id)
WHERE term IS NOT NULL AND NOT is_rolling(end_date)
GROUP BY upper(term)
