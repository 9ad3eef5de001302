-- One row per weekly fit in `fits`: a student's average chance of withdrawing in the $horizon days
-- after $as_of, or in what is left of the course. It is NULL where the fit has no forecast.
-- Takes: fits, $horizon, $as_of.
WITH days AS (
    SELECT course_id, survival, day - ($as_of - start_date) AS ahead
    FROM published.dropout_curves
    SEMI JOIN fits USING (course_id, as_of)
    JOIN courses USING (course_id)
    WHERE as_of > $as_of - 8
)
SELECT
    course_id,
    CASE WHEN level IS NOT NULL THEN 1 - min(survival) / max(survival) END AS chance
FROM published.withdrawal_summary
SEMI JOIN fits USING (course_id, as_of)
JOIN days USING (course_id)
WHERE ahead BETWEEN 0 AND $horizon
GROUP BY course_id, level
