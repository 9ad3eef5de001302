INSERT INTO history.assessments BY NAME
SELECT * EXCLUDE (file, row, problem) FROM staged.assessments WHERE problem IS NULL
EXCEPT
FROM history.assessments
