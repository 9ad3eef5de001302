INSERT INTO history.submissions BY NAME
SELECT * EXCLUDE (file, row, problem) FROM staged.submissions WHERE problem IS NULL
EXCEPT
FROM history.submissions
