-- One row per distribution of withdrawal times, over these fits, best first.
-- Takes: fits.
WITH compared AS (
    SELECT *, aic - min(aic) OVER (PARTITION BY course_id) AS aic_behind
    FROM withdrawal_models
    SEMI JOIN fits USING (course_id, as_of)
)

SELECT
    model,
    any_value(parameter_count) AS parameter_count,
    count(*) FILTER (fitted_to = 'course') AS courses,
    count(*) FILTER (fitted_to <> 'course') AS pools,
    count(*) FILTER (aic_behind = 0) AS wins,
    median(aic_behind) AS aic_behind,
    median(km_distance) AS km_distance
FROM compared
GROUP BY model
ORDER BY median(aic_behind), model;
