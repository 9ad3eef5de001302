-- Takes: tonight.
INSERT INTO history.submissions BY NAME
SELECT new.*, read_after
FROM (
    SELECT * EXCLUDE (file, row, problem) FROM staged.submissions WHERE problem IS NULL
    EXCEPT
    SELECT * EXCLUDE (read_after) FROM history.submissions WHERE submitted_at IN (SELECT submitted_at FROM staged.submissions)
) AS new
JOIN tonight USING (source)
