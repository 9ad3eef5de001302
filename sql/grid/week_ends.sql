-- One row per cell, dated on the last day of its teaching week.
-- Takes: cells.
SELECT course_id, min(date) AS as_of, recipe, threshold
FROM cells
JOIN course_days USING (course_id)
WHERE teaching_day = 7 * week
GROUP BY ALL
