-- One row per snapshot. days_ahead counts the teaching days among the next $days, to the course's end.
-- Takes: snapshots, $days.
SELECT
    snapshots.course_id,
    as_of,
    module,
    today.teaching_day AS teaching_days,
    later.planned_day - today.planned_day AS days_ahead
FROM snapshots
JOIN courses USING (course_id)
JOIN course_days AS today ON today.course_id = snapshots.course_id AND today.date = as_of
JOIN course_days AS later
    ON later.course_id = snapshots.course_id AND later.date = least(as_of + $days::INTEGER, end_date)
ORDER BY ALL
