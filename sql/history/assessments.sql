-- Takes: tonight.
INSERT INTO history.assessments BY NAME
SELECT new.*, read_after
FROM (
    SELECT * EXCLUDE (file, row, problem) FROM staged.assessments WHERE problem IS NULL
    EXCEPT
    SELECT * EXCLUDE (read_after) FROM history.assessments
) AS new
JOIN tonight USING (source)
