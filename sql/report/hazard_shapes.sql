-- One row per day of the finished courses with most withdrawals. Pooled curves are a last resort.
WITH last_fits AS (
    FROM withdrawal_summary
    WHERE as_of <= $as_of AND finished
    QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id)
),

shown AS (
    FROM last_fits
    WHERE fitted_to IS NOT NULL
    QUALIFY (fitted_to = 'course') = bool_or(fitted_to = 'course') OVER ()
    ORDER BY withdrawals DESC, course_id
    LIMIT $courses
)

SELECT course_id, day, hazard, survival
FROM dropout_curves
SEMI JOIN shown USING (course_id, as_of)
ORDER BY course_id, day;
