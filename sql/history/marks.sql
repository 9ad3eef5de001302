INSERT INTO history.marks BY NAME
SELECT * EXCLUDE (file, row, problem) FROM staged.marks WHERE problem IS NULL
EXCEPT
FROM history.marks
