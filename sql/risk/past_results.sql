-- One row per course in `finished`: its students who were still enrolled when the share $progress
-- of it had run, and how many of them failed, as known on $as_of. It needs no activity.
-- A withdrawal with no date is taken to be equally likely on any day. While some results are
-- outstanding, those that are in stand for them, in `result_weight`.
-- Takes: finished, $progress, $as_of.
WITH counted AS (
    SELECT
        course_id,
        count(*) FILTER (state = 'withdrawn' AND withdrawn_on IS NULL) AS undated,
        count(*) FILTER (
            state = 'withdrawn' AND withdrawn_on > start_date + ($progress * (end_date - start_date))::INTEGER
        ) AS left_later
    FROM finished
    JOIN enrolments USING (course_id)
    WHERE known_from <= $as_of AND $as_of < known_until
    GROUP BY course_id
)
SELECT
    module,
    start_date,
    (failures * result_weight + left_later + undated * (1 - $progress))::DOUBLE AS failed,
    failed + passes * result_weight AS students
FROM finished
JOIN counted USING (course_id)
ORDER BY course_id
