-- One row per course in `dropped` and course that began to be listed after it,
-- with mostly the same students. in_its_place says that it came in the file that the other was due in.
-- Takes: dropped.
WITH newcomers AS (
    SELECT course_id AS new_id, source, extract_date AS first_listed, file AS new_file
    FROM history.extracts
    QUALIFY row_number() OVER (PARTITION BY course_id ORDER BY extract_date, source) = 1
),
old_rolls AS (
    SELECT course_id, student_id, count(*) OVER (PARTITION BY course_id) AS old_size
    FROM history.records
    SEMI JOIN dropped USING (course_id)
    GROUP BY course_id, student_id
    HAVING arg_max(state, extract_date) <> 'vanished'
),
new_rolls AS (
    SELECT newcomers.*, student_id, count(*) OVER (PARTITION BY new_id) AS new_size
    FROM newcomers
    JOIN history.records ON course_id = new_id AND extract_date = first_listed
    WHERE new_id IN (
        SELECT new_id FROM newcomers JOIN dropped USING (source)
        WHERE first_listed > last_listed AND first_listed <= coalesce(dropped_on, first_listed)
    )
)
SELECT
    course_id AS old_id,
    new_id,
    first_listed,
    count(*) / (old_size + new_size - count(*)) AS overlap,
    coalesce(first_listed = dropped_on OR undated(file) = undated(new_file), false) AS in_its_place
FROM old_rolls
JOIN dropped USING (course_id)
JOIN new_rolls USING (source, student_id)
WHERE first_listed > last_listed AND first_listed <= coalesce(dropped_on, first_listed)
GROUP BY course_id, new_id, first_listed, old_size, new_size, dropped_on, file, new_file
HAVING overlap > 0.5
ORDER BY first_listed, overlap DESC, old_id, new_id
