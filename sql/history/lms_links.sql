INSERT INTO history.lms_links BY NAME
SELECT * EXCLUDE (file, row, problem) FROM staged.lms_links WHERE problem IS NULL
EXCEPT
FROM history.lms_links
