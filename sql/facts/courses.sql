-- Fills published.courses. The result has every course that is in it, or was.
-- Takes: $horizon.
SET VARIABLE published_before = (SELECT list(course_id) FROM published.courses);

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

SELECT course_id FROM published.courses UNION SELECT unnest(getvariable('published_before')::VARCHAR[])
