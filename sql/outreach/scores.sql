-- One row per enrolment that is still open on $as_of, in a course on the platform, scored or not. A course on its last day is past helping.
-- A course that is held tonight stands on its last scores, or its students would miss a whole week.
-- With no fresh score at all there is no row, and the lists wait for a later night.
-- Takes: $as_of.
WITH dates AS (
    SELECT course_id, max(as_of) AS scored_on, arg_max_null(week_before, as_of) AS week_before
    FROM published.compared_dates
    INNER JOIN courses USING (course_id)
    WHERE as_of BETWEEN $as_of - 6 AND $as_of AND least(end_date, closed_on) > $as_of
    GROUP BY course_id
),

recent AS (
    FROM published.student_scores
    WHERE as_of BETWEEN $as_of - 19 AND $as_of AND status NOT IN ('has_result', 'course_not_on_lms')
)

SELECT
    scores.* EXCLUDE (as_of, topics, topic_effects),
    dates.scored_on,
    CASE
        WHEN (scores.p_fail IS NULL) = (earlier.p_fail IS NULL)
            THEN scores.risk_score - earlier.risk_score
    END AS risk_change
FROM dates
INNER JOIN recent AS scores
    ON scores.course_id = dates.course_id AND scores.as_of = dates.scored_on
SEMI JOIN enrolments
    ON enrolments.course_id = scores.course_id
    AND enrolments.student_id = scores.student_id
    AND enrolments.known_from <= $as_of AND $as_of < enrolments.known_until
    AND enrolments.state = 'enrolled' AND enrolments.passed IS NULL
    AND (enrolments.unenrolled_on IS NULL OR scores.status <> 'scored')
LEFT JOIN recent AS earlier
    ON earlier.course_id = dates.course_id
    AND earlier.as_of = dates.week_before
    AND earlier.student_id = scores.student_id
QUALIFY max(scored_on) FILTER (scores.status = 'scored') OVER () = $as_of;
