-- One row per running course and day of its newest dropout curve.
-- A day's own withdrawals are too few to read, so each week's rate is given on its middle day.
-- Nothing is observed after the registrar's newest extract, and a week that it cuts short has no rate.
-- Takes: $as_of.
WITH fits AS (
    SELECT course_id, as_of, coalesce(reported_to, as_of) AS reported_to
    FROM withdrawal_summary
    WHERE as_of <= $as_of
    QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id)
)

SELECT
    course_id,
    start_date + day AS date,
    is_forecast,
    if(date <= reported_to, kaplan_meier, NULL) AS kaplan_meier,
    survival,
    survival_low,
    survival_high,
    hazard,
    hazard_low,
    hazard_high,
    CASE
        WHEN day % 7 = 3 AND least(date + 3, end_date) <= reported_to
            THEN sum(withdrawals) OVER week / nullif(sum(at_risk) OVER week, 0)
    END AS observed_hazard
FROM dropout_curves
INNER JOIN fits USING (course_id, as_of)
INNER JOIN courses USING (course_id)
WHERE $as_of BETWEEN start_date AND end_date
WINDOW week AS (PARTITION BY course_id, day // 7)
ORDER BY course_id, day;
