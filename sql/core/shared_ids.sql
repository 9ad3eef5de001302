-- One row per source in which several accounts bear one student's id.
SELECT source, count(*) AS students
FROM (SELECT source, student_id FROM accounts GROUP BY ALL HAVING count(*) > 1)
GROUP BY source
ORDER BY source
