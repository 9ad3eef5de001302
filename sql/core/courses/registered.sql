-- One row per course and registrar that lists it, with the date of its first extract.
SELECT course_id, source, min(extract_date) AS first_listed FROM history.extracts GROUP BY ALL ORDER BY ALL
