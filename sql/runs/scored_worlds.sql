-- One row per date and digest of all courses' facts with which it was scored, as in scored_dates.sql.
SELECT as_of, world_digest, count(*) AS courses
FROM scored_dates
JOIN courses USING (course_id)
WHERE NOT held AND as_of BETWEEN start_date AND end_date
GROUP BY ALL
