-- One row per student in a running course, at that course's last scores up to the date.
-- `trend` holds one score a week: days before scored_on, then P(alive) and its interval in hundredths.
CREATE TEMP TABLE scored_dates AS
SELECT
    course_id,
    as_of,
    week_before,
    max(as_of) OVER (PARTITION BY course_id) AS scored_on,
    scored_on - as_of AS days_ago
FROM (FROM compared_dates WHERE as_of <= $as_of)
SEMI JOIN (FROM courses WHERE $as_of BETWEEN start_date AND end_date) USING (course_id);

CREATE TEMP TABLE weekly_scores AS
SELECT scores.*, weeks.days_ago, weeks.week_before
FROM student_scores AS scores
INNER JOIN (
    FROM scored_dates
    WHERE days_ago <= $days
    QUALIFY days_ago = min(days_ago) OVER (PARTITION BY course_id, days_ago // 7)
) AS weeks USING (course_id, as_of);

WITH trends AS (
    SELECT
        course_id,
        student_id,
        list_reverse_sort(list([
            days_ago,
            100 * p_alive,
            100 * coalesce(p_alive_low, p_alive),
            100 * coalesce(p_alive_high, p_alive)
        ]::SMALLINT[])) AS points
    FROM weekly_scores
    WHERE p_alive IS NOT NULL
    GROUP BY ALL
)

SELECT
    scores.course_id,
    scores.student_id,
    scores.as_of AS scored_on,
    scores.status,
    scores.days_since_active,
    scores.last_active_date,
    scores.p_alive,
    scores.p_alive_low,
    scores.p_alive_high,
    scores.p_withdraw_28d,
    scores.p_fail,
    scores.risk_score,
    scores.risk_rank,
    scores.reasons,
    CASE
        WHEN (scores.p_fail IS NULL) = (earlier.p_fail IS NULL)
            THEN scores.risk_score - earlier.risk_score
    END AS risk_change,
    array_to_string([array_to_string(point, ' ') FOR point IN trends.points], ',') AS trend
FROM weekly_scores AS scores
LEFT JOIN trends USING (course_id, student_id)
LEFT JOIN weekly_scores AS earlier
    ON earlier.course_id = scores.course_id
    AND earlier.student_id = scores.student_id
    AND earlier.as_of = scores.week_before
WHERE scores.days_ago = 0
ORDER BY scores.course_id, scores.risk_rank NULLS LAST, scores.student_id;
