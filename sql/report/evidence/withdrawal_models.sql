-- One row per distribution of withdrawal times, over the finished courses, best first.
-- Takes: $as_of.
WITH fits AS (
    SELECT *, aic - min(aic) OVER (PARTITION BY course_id, as_of) AS aic_behind
    FROM withdrawal_models
    WHERE as_of <= $as_of
    QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id)
)

SELECT
    model,
    any_value(parameter_count) AS parameter_count,
    count(*) AS courses,
    count(*) FILTER (aic_behind = 0) AS wins,
    median(aic_behind) AS aic_behind,
    median(km_distance) AS km_distance
FROM fits
GROUP BY model
ORDER BY median(aic_behind), model;
