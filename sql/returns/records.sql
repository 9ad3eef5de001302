-- One row per term of each person who is in a wanted one of `terms`, as known on $as_of.
-- `person` is a digest of their first id.
-- failed, withdrawn and open are shares of the load, and a withdrawal is a failure too.
-- A student with both courses and a whole term has a row for each. DECIMAL keeps sums the same in any order.
-- Takes: terms, $as_of.
WITH taught AS (
    SELECT course_id, place, is_wanted, is_whole_term(module) AS is_whole
    FROM courses
    JOIN terms ON upper(terms.term) = upper(courses.term)
    WHERE NOT is_rolling(courses.end_date)
),
wanted AS (
    SELECT student_id FROM enrolments SEMI JOIN (FROM taught WHERE is_wanted) USING (course_id) WHERE known_from <= $as_of
    UNION SELECT student_id FROM people
),
taken AS (
    SELECT
        hash(coalesce(person_id, student_id)) AS person, student_id, position, place, is_whole,
        programme, faculty, enrolled_on, state, passed, credits, prior_gpa,
        course_credits::DECIMAL(12, 4) AS worth,
        coalesce(nullif(worth, 0), if(worth = 0, 0.01, 1)) AS weight,
        gpa::DECIMAL(12, 4) AS points,
        CASE
            WHEN credits_earned IS NOT NULL AND passed IS NOT NULL THEN credits_earned::DECIMAL(12, 4)
            WHEN passed THEN worth
            WHEN NOT passed THEN 0
        END AS earned,
        CASE
            WHEN is_whole AND worth > 0 AND earned IS NOT NULL THEN greatest(worth - earned, 0)
            WHEN NOT passed THEN weight
            ELSE 0
        END AS lost
    FROM enrolments
    SEMI JOIN wanted USING (student_id)
    JOIN taught USING (course_id)
    LEFT JOIN people USING (student_id)
    WHERE known_from <= $as_of AND $as_of < known_until AND state IN ('enrolled', 'withdrawn')
)
SELECT
    person,
    place,
    is_whole,
    if(count(position) = 0, any_value(student_id), arg_max(student_id, position)) AS student_id,
    min(programme) AS programme,
    min(faculty) AS faculty,
    min(enrolled_on) AS enrolled_on,
    if(is_whole, NULL, count(*))::INTEGER AS courses,
    coalesce(sum(worth)::DOUBLE, max(credits)) AS credits_attempted,
    if(count(worth) > 0 OR sum(earned) > 0, sum(earned), NULL)::DOUBLE AS credits_earned,
    round(sum(points * weight)::DOUBLE / sum(if(points IS NULL, NULL, weight))::DOUBLE, 6) AS gpa,
    max(prior_gpa) AS prior_gpa,
    sum(lost)::DOUBLE / sum(weight)::DOUBLE AS failed,
    sum(if(state = 'withdrawn', weight, 0))::DOUBLE / sum(weight)::DOUBLE AS withdrawn,
    sum(if(passed IS NULL, weight, 0))::DOUBLE / sum(weight)::DOUBLE AS open
FROM taken
GROUP BY person, place, is_whole
