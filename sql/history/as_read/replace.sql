-- Stores `restated` in place of the extract of $day, as its differences from the extract before.
-- Takes: restated, $source, $day.
DELETE FROM history.records WHERE source = $source AND extract_date = $day AND as_read IS NOT NULL;

INSERT INTO history.records BY NAME
SELECT *, $day::DATE AS extract_date
FROM (
    SELECT * EXCLUDE (extract_date) FROM restated
    EXCEPT
    SELECT * EXCLUDE (extract_date)
    FROM history.records
    WHERE source = $source AND extract_date < $day AND course_id IN (SELECT course_id FROM restated)
    QUALIFY extract_date = max(extract_date) OVER (PARTITION BY course_id, student_id)
);
