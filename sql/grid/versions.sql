-- One row per course and stretch of days, from its end on, in which its outcomes stood unchanged.
-- It can be searched once half of those who stayed have a result, with both outcomes among them.
-- `until` looks ahead, so use it only to find the stretch that holds a date.
WITH usable AS (
    FROM courses WHERE on_lms AND logs_complete AND NOT is_rolling(end_date)
),
changes AS (
    SELECT course_id, module, end_date AS as_of FROM usable
    UNION
    SELECT course_id, module, known_from
    FROM enrolments
    JOIN usable USING (course_id)
    WHERE known_from > end_date
)
SELECT
    course_id,
    module,
    as_of,
    lead(as_of, 1, DATE '9999-12-31') OVER (PARTITION BY course_id ORDER BY as_of) AS until,
    2 * count(passed) FILTER (state = 'enrolled') >= count(*) FILTER (state = 'enrolled')
        AND count(DISTINCT passed) = 2 AS searchable
FROM changes
JOIN enrolments USING (course_id)
WHERE known_from <= as_of AND as_of < known_until AND has_account AND state IN ('enrolled', 'withdrawn')
GROUP BY course_id, module, as_of
ORDER BY as_of, course_id
