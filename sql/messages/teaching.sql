-- One row per course whose feed worked on $as_of, and that is teaching on that day and the next.
-- Takes: $as_of.
SELECT course_id
FROM course_days
WHERE date BETWEEN $as_of AND $as_of + 1 AND NOT is_break AND NOT (is_gap AND date = $as_of)
GROUP BY course_id
HAVING count(*) = 2;
