-- One row: how far the courses running on $as_of get towards having a student to score.
-- Takes: $as_of.
WITH enrolled AS (
    SELECT on_lms, has_account
    FROM courses
    JOIN enrolments USING (course_id)
    WHERE $as_of BETWEEN start_date AND end_date AND known_from <= $as_of AND $as_of < known_until
        AND state = 'enrolled' AND enrolled_on <= $as_of AND NOT is_whole_term(module)
)
SELECT count(*) AS enrolled, count(*) FILTER (on_lms) AS on_lms, count(*) FILTER (on_lms AND has_account) AS with_account
FROM enrolled
