-- Adds the graduations that are new.
-- Takes: tonight.
INSERT INTO history.awards BY NAME
SELECT source, student_id, date, term, min(extract_date) AS extract_date, read_after
FROM staged.awards AS stated
JOIN tonight USING (source)
WHERE problem IS NULL AND NOT EXISTS (
    FROM history.awards AS stored
    WHERE stored.source = stated.source AND stored.student_id = stated.student_id
        AND stored.date IS NOT DISTINCT FROM stated.date AND stored.term IS NOT DISTINCT FROM stated.term
)
GROUP BY ALL;
