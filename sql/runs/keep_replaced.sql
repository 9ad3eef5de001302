-- Keeps those rows in `changed` that a night had published: the first to run since each last changed.
-- What one backfill wrote and another replaced was never issued, and is not kept.
-- Takes: changed, $as_of, $table_name, $run_id.
INSERT INTO published.replaced_rows BY NAME
WITH last_changes AS (
    SELECT course_id, student_id, row_key, max(replaced_by) AS changed_by
    FROM published.replaced_rows
    WHERE as_of = $as_of AND table_name = $table_name
    GROUP BY ALL
),
nights AS (
    SELECT run_id, courses FROM published.issued_dates WHERE as_of = $as_of AND run_id <> $run_id
)
SELECT
    $as_of AS as_of, $table_name AS table_name, changed.*, $run_id AS replaced_by,
    (
        SELECT min(run_id) FROM nights
        WHERE run_id >= coalesce(changed_by, '') AND ($table_name <> 'student_scores' OR list_contains(courses, changed.course_id))
    ) AS issued_by
FROM changed
LEFT JOIN last_changes AS last
    ON (last.course_id, last.student_id, last.row_key) IS NOT DISTINCT FROM (changed.course_id, changed.student_id, changed.row_key)
WHERE issued_by IS NOT NULL
ORDER BY changed.course_id, changed.student_id, changed.row_key;
