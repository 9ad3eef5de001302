-- Takes: tonight.
INSERT INTO history.lms_enrolments BY NAME
SELECT new.*, read_after
FROM (
    SELECT * EXCLUDE (file, row, problem) FROM staged.lms_enrolments WHERE problem IS NULL
    EXCEPT
    SELECT * EXCLUDE (read_after) FROM history.lms_enrolments WHERE changed_at IN (SELECT changed_at FROM staged.lms_enrolments)
) AS new
JOIN tonight USING (source)
