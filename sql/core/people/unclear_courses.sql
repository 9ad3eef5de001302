-- One row per course and day on which accounts of its students changed in a way that is unclear.
-- Takes: account_changes, rolls.
WITH unclear AS (
    SELECT source, seen_on, unnest([old_id, new_id]) AS listed_id
    FROM account_changes
    WHERE meaning = 'unclear'
)
SELECT DISTINCT ON (course_id, seen_on) course_id, seen_on, source
FROM unclear
JOIN rolls USING (listed_id)
SEMI JOIN course_links USING (course_id, source)
JOIN courses USING (course_id)
WHERE seen_on BETWEEN start_date AND end_date
ORDER BY course_id, seen_on, source
