DELETE FROM published.courses;
INSERT INTO published.courses
SELECT
    course_id, module, term, start_date, if(is_rolling(end_date), NULL, end_date),
    coalesce(list(date ORDER BY date) FILTER (is_break), []),
    if(closed_on <= $horizon, closed_on, NULL)
FROM courses
JOIN course_days USING (course_id)
WHERE greatest(start_date, opened_on) <= $horizon
GROUP BY ALL
ORDER BY course_id;
