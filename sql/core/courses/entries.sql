-- One row per course that a registrar lists, with the latest that any extract says of its parts and dates.
SELECT course_id, arg_max(COLUMNS(['module', 'term', 'section', 'class_number', 'start_date', 'end_date']), (extract_date, source))
FROM history.extracts
GROUP BY course_id
