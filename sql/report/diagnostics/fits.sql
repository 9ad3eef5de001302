-- One row per course or pool that has been fitted to finished courses, with the course whose rows hold its newest fit.
-- Courses with few withdrawals each have a copy of their pool's fit, which counts once and is named for the pool.
-- Takes: $as_of.
WITH last_fits AS (
    FROM withdrawal_summary
    WHERE as_of <= $as_of AND finished
    QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id)
)

SELECT
    course_id,
    as_of,
    CASE fitted_to
        WHEN 'course' THEN course_id
        WHEN 'module' THEN 'Offerings of ' || module || ', pooled'
        WHEN 'term' THEN 'Courses of ' || term || ', pooled'
        ELSE 'All courses, pooled'
    END AS label
FROM last_fits
INNER JOIN courses USING (course_id)
WHERE fitted_to IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY label ORDER BY as_of DESC, end_date - start_date DESC, course_id) = 1
ORDER BY fitted_to <> 'course', withdrawals DESC, label;
