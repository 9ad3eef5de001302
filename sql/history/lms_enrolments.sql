INSERT INTO history.lms_enrolments BY NAME
SELECT * EXCLUDE (file, row, problem) FROM staged.lms_enrolments WHERE problem IS NULL
EXCEPT
FROM history.lms_enrolments
