SELECT course_id, $as_of::DATE AS as_of
FROM courses
WHERE $as_of BETWEEN start_date AND end_date
ORDER BY course_id
