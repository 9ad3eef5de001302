-- One row per running course and week of its newest forecast.
-- Takes: $as_of.
SELECT withdrawal_forecast.*
FROM withdrawal_forecast
SEMI JOIN (
    SELECT course_id, max(as_of) AS as_of FROM withdrawal_summary WHERE as_of <= $as_of GROUP BY ALL
) USING (course_id, as_of)
INNER JOIN courses USING (course_id)
WHERE $as_of BETWEEN start_date AND end_date AND expected IS NOT NULL
ORDER BY course_id, week;
