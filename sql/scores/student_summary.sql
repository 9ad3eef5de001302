-- Replaces a date's rows of student_summary. DECIMAL keeps a sum the same in any order.
-- Takes: last_activity, $as_of.
DELETE FROM published.student_summary WHERE as_of = $as_of;

INSERT INTO published.student_summary BY NAME
WITH students AS (
    SELECT
        as_of,
        student_id,
        list(course_id ORDER BY risk_score DESC NULLS LAST, course_id) AS courses,
        if(count(risk_score) > 0, courses[1], NULL) AS riskiest_course_id,
        max(p_fail) AS highest_p_fail,
        sum(p_fail::DECIMAL(13, 12))::DOUBLE AS expected_fails
    FROM published.student_scores
    WHERE as_of = $as_of
    GROUP BY as_of, student_id
)
FROM students LEFT JOIN last_activity USING (student_id) ORDER BY student_id;
