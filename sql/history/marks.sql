-- Takes: tonight.
INSERT INTO history.marks BY NAME
SELECT new.*, read_after
FROM (
    SELECT * EXCLUDE (file, row, problem) FROM staged.marks WHERE problem IS NULL
    EXCEPT
    SELECT * EXCLUDE (read_after) FROM history.marks WHERE known_at IN (SELECT known_at FROM staged.marks)
) AS new
JOIN tonight USING (source)
