-- One row per running course and day of its newest dropout curve.
-- A day's own withdrawals are too few to read, so each week's rate is given on its middle day.
-- Takes: $as_of.
SELECT
    course_id,
    start_date + day AS date,
    is_forecast,
    kaplan_meier,
    survival,
    survival_low,
    survival_high,
    hazard,
    hazard_low,
    hazard_high,
    CASE
        WHEN day % 7 = 3 THEN sum(withdrawals) OVER week / nullif(sum(at_risk) OVER week, 0)
    END AS observed_hazard
FROM dropout_curves
SEMI JOIN (
    SELECT course_id, max(as_of) AS as_of FROM withdrawal_summary WHERE as_of <= $as_of GROUP BY ALL
) USING (course_id, as_of)
INNER JOIN courses USING (course_id)
WHERE $as_of BETWEEN start_date AND end_date
WINDOW week AS (PARTITION BY course_id, day // 7)
ORDER BY course_id, day;
