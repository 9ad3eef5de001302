-- Takes: $as_of.
SELECT course_id, $as_of::DATE AS as_of
FROM courses
WHERE $as_of BETWEEN greatest(start_date, opened_on) AND least(end_date, closed_on - 1) AND NOT is_whole_term(module)
ORDER BY course_id
