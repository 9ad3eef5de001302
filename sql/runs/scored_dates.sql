-- One row per date and digest with which it was scored, for the courses that still run on that date.
SELECT day AS as_of, inputs AS scored_from, count(*) AS courses
FROM ledger
JOIN courses ON course_id = part
WHERE result = 'scores' AND day BETWEEN start_date AND end_date
GROUP BY ALL
