-- One row per course that ended before $as_of with its whole log, and so informs the priors.
-- Takes: $as_of.
SELECT course_id, module, end_date AS as_of
FROM courses
WHERE on_lms AND logs_complete AND end_date < $as_of AND closed_on IS NULL
ORDER BY course_id
