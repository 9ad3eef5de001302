-- Notes that a night has published a date.
-- Takes: $as_of, $run_id.
INSERT INTO published.issued_dates
SELECT $as_of, $run_id, coalesce(list_sort(list(DISTINCT course_id)), [])
FROM published.student_scores
WHERE as_of = $as_of AND run_id = $run_id;
