-- One row per course and week with scores, counting back from its last scores up to the date.
SELECT course_id, as_of, week_before, scored_on
FROM (
    SELECT *, max(as_of) OVER (PARTITION BY course_id) AS scored_on FROM compared_dates WHERE as_of <= $as_of
)
QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id, (scored_on - as_of) // 7);
