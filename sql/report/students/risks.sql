-- One row per line with scores: a day of the course for each week, and p_fail then, in thousandths.
-- The two are packed into one number to be sorted, as that is much quicker than sorting pairs.
-- Takes: weekly_dates, lines.
WITH points AS (
    SELECT line, list_sort(list(1000 * (as_of - start_date) + least(999, floor(1000 * p_fail))::INTEGER)) AS points
    FROM student_scores
    SEMI JOIN weekly_dates USING (course_id, as_of)
    INNER JOIN lines USING (course_id, student_id)
    WHERE p_fail IS NOT NULL AND ranks_only IS NOT TRUE
    GROUP BY line
)

SELECT line, [point // 1000 FOR point IN points] AS scored_days, [point % 1000 FOR point IN points] AS risks
FROM points;
