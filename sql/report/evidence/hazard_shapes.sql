-- One row per day of the finished courses with most withdrawals, taking one course of a module.
-- Takes: $as_of, $courses.
WITH last_fits AS (
    FROM withdrawal_summary
    WHERE as_of <= $as_of AND finished
    QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id)
),

shown AS (
    SELECT course_id, as_of, if(fitted_to = 'course', course_id, course_id || ' (pooled)') AS label
    FROM last_fits
    INNER JOIN courses USING (course_id)
    WHERE fitted_to IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY module ORDER BY withdrawals DESC, course_id) = 1
    ORDER BY withdrawals DESC, course_id
    LIMIT $courses
)

SELECT label, day, hazard, survival
FROM dropout_curves
INNER JOIN shown USING (course_id, as_of)
ORDER BY label, day;
