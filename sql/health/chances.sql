-- One row per course with scores on $as_of: the sums of p_fail from which its forecast is made.
-- Takes: $as_of.
SELECT
    course_id,
    count(p_fail) AS scored,
    sum(p_fail::DECIMAL(18, 12))::DOUBLE AS chances,
    sum((p_fail * (1 - p_fail))::DECIMAL(18, 12))::DOUBLE AS variances,
    bool_or(level_assumed) AS level_assumed,
    bool_or(ranks_only) AS ranks_only
FROM published.student_scores
WHERE as_of = $as_of
GROUP BY course_id
