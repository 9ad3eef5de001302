-- Once a source's ids have started again, the same pair of ids is a link between other courses.
-- Takes: tonight.
INSERT INTO history.lms_links BY NAME
SELECT new.*, read_after
FROM (
    SELECT * EXCLUDE (file, row, problem) FROM staged.lms_links WHERE problem IS NULL
    EXCEPT
    SELECT * EXCLUDE (read_after)
    FROM history.lms_links AS link
    WHERE NOT EXISTS (
        FROM history.reads WHERE source = link.source AND ids_reused AND read_after > link.read_after
    )
) AS new
JOIN tonight USING (source)
