-- One row per problem, source's age and course with stale data, from the last run that dealt with the date.
-- Takes: $last_run.
WITH last_run AS (
    SELECT run_id
    FROM runs
    WHERE command IN ('run', 'backfill') AND status IN ('succeeded', 'held') AND (
        as_of = $last_run OR run_id IN (SELECT run_id FROM student_scores WHERE as_of = $last_run)
    )
    ORDER BY run_id DESC
    LIMIT 1
)

SELECT DISTINCT status, check_name, source, course_id, rows, message
FROM data_quality
SEMI JOIN last_run USING (run_id)
ANTI JOIN (FROM courses WHERE start_date > $last_run) USING (course_id)
WHERE as_of = $last_run
    AND (status IN ('failed', 'held', 'warning', 'accepted') OR check_name IN ('newest_event', 'newest_extract', 'stale_data'))
ORDER BY
    list_position(['failed', 'held', 'warning', 'accepted'], status),
    check_name, source, course_id, message;
