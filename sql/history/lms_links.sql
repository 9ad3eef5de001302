INSERT INTO history.lms_links BY NAME
SELECT new.*, read_after
FROM (
    SELECT * EXCLUDE (file, row, problem) FROM staged.lms_links WHERE problem IS NULL
    EXCEPT
    SELECT * EXCLUDE (read_after) FROM history.lms_links
) AS new
JOIN tonight USING (source)
