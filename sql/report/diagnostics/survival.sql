-- One row per reported day of the finished courses with most withdrawals, taking one course of a module.
-- Takes: $as_of, $courses.
WITH last_fits AS (
    FROM withdrawal_summary
    WHERE as_of <= $as_of AND finished
    QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id)
),

shown AS (
    SELECT course_id, as_of, coalesce(reported_to, as_of) - start_date AS last_day
    FROM last_fits
    INNER JOIN courses USING (course_id)
    WHERE withdrawals > 0 AND undated <= withdrawals + never_started
    QUALIFY row_number() OVER (PARTITION BY module ORDER BY withdrawals DESC, course_id) = 1
    ORDER BY withdrawals DESC, course_id
    LIMIT $courses
)

SELECT course_id AS label, day, kaplan_meier
FROM dropout_curves
INNER JOIN shown USING (course_id, as_of)
WHERE day <= last_day
ORDER BY label, day;
