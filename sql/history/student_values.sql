-- Adds the values that are new or changed. A change was not known on the date that its row bears.
-- Takes: tonight.
INSERT INTO history.student_values BY NAME
WITH stated AS (
    SELECT source, course_id, student_id, name, date, arg_max(value, rowid) AS value, max(read_on) AS read_on
    FROM staged.student_values
    WHERE problem IS NULL
    GROUP BY ALL
),
stored AS (
    SELECT source, course_id, student_id, name, date, arg_max(value, read_after) AS value
    FROM history.student_values
    GROUP BY ALL
)
SELECT
    stated.* EXCLUDE (read_on),
    if(stored.value IS NULL, stated.date, greatest(stated.date, read_on)) AS known_on,
    read_after
FROM stated
JOIN tonight USING (source)
LEFT JOIN stored
    ON stored.source = stated.source AND stored.course_id IS NOT DISTINCT FROM stated.course_id
    AND stored.student_id = stated.student_id AND stored.name = stated.name AND stored.date = stated.date
WHERE stated.value IS DISTINCT FROM stored.value;
