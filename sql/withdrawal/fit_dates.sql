-- One row per fit that should stand on $as_of: of each finished course, and of each in `running`.
-- A running course is fitted on day 0 and on the last day of each week, but for its own last day.
-- A finished one is dated by the last news of who left it and when, so a result changes nothing.
-- Takes: running, $as_of.
WITH ended AS (
    FROM courses WHERE end_date <= $as_of AND closed_on IS NULL AND NOT is_whole_term(module)
),
news AS (
    SELECT course_id, max(known_from) AS known_on
    FROM (
        SELECT
            course_id,
            known_from,
            (state, enrolled_on, withdrawn_on) IS DISTINCT FROM lag((state, enrolled_on, withdrawn_on))
                OVER (PARTITION BY course_id, student_id ORDER BY known_from) AS changed
        FROM enrolments
        SEMI JOIN ended USING (course_id)
        WHERE known_from <= $as_of
    )
    WHERE changed
    GROUP BY course_id
)
SELECT course_id, greatest(end_date, known_on) AS as_of, false AS running
FROM ended
LEFT JOIN news USING (course_id)
UNION ALL
SELECT
    course_id,
    greatest(start_date + greatest((least($as_of + 1, end_date) - start_date) // 7 * 7 - 1, 0)::INTEGER, opened_on),
    true
FROM courses
SEMI JOIN running USING (course_id)
ORDER BY ALL
