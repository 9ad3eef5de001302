-- One row per line and active day, with a level from 1 to 3 that grows with its clicks.
-- Takes: lines.
SELECT line, (date - start_date)::SMALLINT AS day, (1 + (clicks >= 5)::INTEGER + (clicks >= 20)::INTEGER)::UTINYINT AS level
FROM daily_activity
INNER JOIN lines USING (course_id, student_id)
WHERE date BETWEEN start_date AND seen_until
    -- This bound lets DuckDB pass over earlier terms.
    AND date >= (SELECT min(start_date) FROM lines);
