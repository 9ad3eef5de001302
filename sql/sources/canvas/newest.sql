-- The moment that the tables have reached: their newest time that is not in the future.
-- Takes: canvas_enrollments, canvas_assignments, canvas_submissions, $today, $source.
SELECT coalesce(max(seconds), epoch($today::DATE)::BIGINT)
FROM (
    SELECT occurred_at FROM history.events WHERE source = $source
    UNION ALL SELECT occurred_at FROM staged.events WHERE source = $source
    UNION ALL SELECT greatest(updated_at, ts) FROM canvas_enrollments
    UNION ALL SELECT greatest(updated_at, ts) FROM canvas_assignments
    UNION ALL SELECT greatest(updated_at, ts) FROM canvas_submissions
) AS times(seconds)
WHERE seconds < epoch($today::DATE + 2)
