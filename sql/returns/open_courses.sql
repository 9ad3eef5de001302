-- One row per course of `terms` in which a person has no result yet, with their newest p_fail in it.
-- That is tonight's, unless the course is held. One that has ended has those of `last_days`.
-- Takes: terms, last_days, $as_of, $since.
WITH open AS (
    SELECT course_id, hash(coalesce(person_id, student_id)) AS person, place
    FROM enrolments
    JOIN courses USING (course_id)
    JOIN terms ON upper(terms.term) = upper(courses.term)
    LEFT JOIN people USING (student_id)
    WHERE known_from <= $as_of AND $as_of < known_until AND state = 'enrolled' AND passed IS NULL
        AND NOT is_whole_term(module) AND NOT is_rolling(courses.end_date)
),
dates AS (
    SELECT course_id, max(as_of) AS as_of
    FROM published.student_scores
    SEMI JOIN (FROM courses WHERE end_date >= $as_of) USING (course_id)
    WHERE as_of BETWEEN $since AND $as_of
    GROUP BY course_id
),
scores AS (
    SELECT course_id, hash(coalesce(person_id, student_id)) AS person, max(p_fail) AS p_fail, bool_or(level_assumed) AS level_assumed
    FROM (
        SELECT course_id, as_of, student_id, p_fail, level_assumed
        FROM published.student_scores
        SEMI JOIN dates USING (course_id, as_of)
        WHERE as_of BETWEEN $since AND $as_of
        UNION ALL BY NAME
        FROM last_days
    )
    LEFT JOIN people USING (student_id)
    WHERE p_fail IS NOT NULL
    GROUP BY ALL
)
SELECT person, place, course_id, p_fail, coalesce(level_assumed, false) AS level_assumed
FROM open
LEFT JOIN scores USING (course_id, person)
ORDER BY ALL
