-- One row per course that is running on the date.
-- Takes: weekly_dates, $as_of.
WITH summaries AS (
    FROM withdrawal_summary
    WHERE as_of <= $as_of
    QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id)
),

choices AS (
    SELECT module, recommended_week FROM grid_choice WHERE as_of <= $as_of
)

SELECT
    course_id,
    title,
    start_date,
    end_date,
    break_days,
    gap_days,
    scored_on,
    ($as_of - start_date) // 7 + 1 AS week,
    (end_date - start_date) // 7 + 1 AS weeks,
    coalesce(summaries.reported_to, summaries.as_of) AS reported_to,
    summaries.withdrawals,
    summaries.fitted_to,
    summaries.note AS curve_note,
    choices.recommended_week
FROM courses
LEFT JOIN summaries USING (course_id)
LEFT JOIN (SELECT DISTINCT course_id, scored_on FROM weekly_dates) USING (course_id)
LEFT JOIN choices USING (module)
WHERE $as_of BETWEEN start_date AND coalesce(end_date, $as_of) AND coalesce(closed_on > $as_of, true)
ORDER BY course_id;
