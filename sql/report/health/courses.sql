-- One row per running course: its last row of course_health up to the date, if it has one, with the
-- offerings that it was set beside and its pieces of work, in order.
-- Takes: running, $as_of.
WITH health AS (
    FROM course_health
    SEMI JOIN (
        SELECT course_id, max(as_of) AS as_of FROM course_health SEMI JOIN running USING (course_id) WHERE as_of <= $as_of GROUP BY ALL
    ) USING (course_id, as_of)
),
offerings AS (
    SELECT course_id, list(course_offerings ORDER BY terms_ago) AS offerings
    FROM course_offerings
    SEMI JOIN health USING (course_id, as_of)
    GROUP BY course_id
),
titles AS (
    SELECT course_id, assessment_id, arg_max_null(title, as_of) AS title
    FROM deadlines
    SEMI JOIN running USING (course_id)
    WHERE student_id IS NULL AND as_of <= $as_of
    GROUP BY ALL
),
pieces AS (
    SELECT course_id, list(piece ORDER BY due_on, assessment_id) AS pieces
    FROM (
        FROM assessment_health SEMI JOIN health USING (course_id, as_of) LEFT JOIN titles USING (course_id, assessment_id)
    ) AS piece
    GROUP BY course_id
)
SELECT *
FROM running
LEFT JOIN health USING (course_id)
LEFT JOIN offerings USING (course_id)
LEFT JOIN pieces USING (course_id)
ORDER BY flagged DESC NULLS LAST, least(withdrawals_p, activity_p, missed_work_p) NULLS LAST, course_id
