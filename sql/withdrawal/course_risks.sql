-- One row per row of `fits`: a student's average chance of withdrawing in the $horizon days after
-- the night, or in what is left of the course. It is NULL where the weekly fit has no forecast.
-- Takes: fits, $horizon.
SELECT
    course_id,
    night AS as_of,
    CASE WHEN level IS NOT NULL THEN 1 - min(survival) / max(survival) END AS chance
FROM published.dropout_curves
JOIN fits USING (course_id, as_of)
JOIN (SELECT course_id, as_of, level FROM published.withdrawal_summary) USING (course_id, as_of)
JOIN courses USING (course_id)
WHERE day - (night - start_date) BETWEEN 0 AND $horizon
GROUP BY course_id, night, level
