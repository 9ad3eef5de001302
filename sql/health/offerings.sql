-- One row per running course and offering that it is set beside: itself, and the finished ones of
-- its module in its last $terms terms, within five years, that were of much the same length.
-- `offering` names the term, whose sections are pooled. same_day is the offering's date that matches
-- the day up to which the running course's withdrawals have been reported, whenever its breaks fell.
-- Takes: running, $as_of, $terms.
WITH recent AS (
    SELECT course_id, module, coalesce(term, course_id) AS offering, start_date, end_date, closed_on, planned_day AS length
    FROM courses
    LEFT JOIN (SELECT course_id, date AS end_date, planned_day FROM course_days) USING (course_id, end_date)
    WHERE end_date > $as_of::DATE - INTERVAL 5 YEAR AND start_date <= $as_of
),
clocks AS (
    SELECT course_id, reported_to, max(planned_day) AS day, reported_to - max(date) FILTER (NOT is_break) AS into_break
    FROM running
    JOIN course_days USING (course_id)
    WHERE date <= reported_to
    GROUP BY course_id, reported_to
),
earlier AS (
    SELECT
        own.course_id, other.course_id AS other_id, other.offering, other.start_date, other.end_date,
        max(other.start_date) OVER (PARTITION BY own.course_id, other.offering) AS began
    FROM recent AS own
    SEMI JOIN running USING (course_id)
    JOIN (FROM recent SEMI JOIN (FROM enrolments WHERE known_from <= $as_of) USING (course_id)) AS other USING (module)
    WHERE other.end_date < $as_of AND other.offering <> own.offering AND coalesce(other.closed_on > $as_of, true)
        AND other.start_date < own.start_date AND other.length / greatest(own.length, 1) BETWEEN 0.75 AND 1.34
),
kept AS (
    SELECT *, dense_rank() OVER (PARTITION BY course_id ORDER BY began DESC, offering)::INTEGER AS terms_ago
    FROM earlier
    QUALIFY terms_ago <= $terms
),
matched AS (
    SELECT kept.course_id, other_id, least(min(date) + coalesce(any_value(into_break), 0)::INTEGER, max(date)) AS same_day
    FROM kept
    JOIN clocks USING (course_id)
    JOIN course_days ON course_days.course_id = other_id AND planned_day = day
    GROUP BY ALL
)
SELECT
    course_id, other_id, offering, terms_ago, start_date,
    coalesce(same_day, if(day > 0, end_date, start_date - 1)) AS same_day
FROM kept
LEFT JOIN clocks USING (course_id)
LEFT JOIN matched USING (course_id, other_id)
UNION ALL
SELECT course_id, course_id, offering, 0, start_date, reported_to FROM running JOIN recent USING (course_id)
