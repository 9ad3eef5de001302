-- One row per student in the extract of $day, laid out in full for the courses that it changed.
-- Takes: $source, $day.
SELECT * REPLACE ($day::DATE AS extract_date)
FROM history.records
WHERE source = $source AND extract_date <= $day
    AND course_id IN (SELECT course_id FROM history.records WHERE source = $source AND extract_date = $day)
QUALIFY records.extract_date = max(records.extract_date) OVER (PARTITION BY course_id, student_id) AND as_read IS NOT NULL
