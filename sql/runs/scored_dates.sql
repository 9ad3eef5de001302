-- One row per course and date that has scores, while the course still runs on that date.
SELECT course_id, as_of, world_digest, method_digest
FROM scored_dates
JOIN courses USING (course_id)
WHERE NOT held AND as_of BETWEEN start_date AND end_date
