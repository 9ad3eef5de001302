-- One row per student with a score, for the course in which they are most at risk, riskiest first.
-- A course that is held tonight stands on its last scores, or its students would miss a whole week.
-- With no fresh score at all there is no row, and the list waits for a later night.
-- A course on its last day is past helping, and a class of which nothing is known only fills places.
WITH dates AS (
    SELECT course_id, max(as_of) AS scored_on, arg_max_null(week_before, as_of) AS week_before
    FROM published.compared_dates
    INNER JOIN courses USING (course_id)
    WHERE as_of BETWEEN $as_of - 6 AND $as_of AND courses.end_date > $as_of
    GROUP BY course_id
),

recent AS (
    FROM published.student_scores
    WHERE as_of BETWEEN $as_of - 19 AND $as_of AND status = 'scored'
),

first_work AS (
    SELECT course_id, min(submitted_on) AS seen_on FROM submissions GROUP BY ALL
    UNION ALL
    SELECT course_id, min(known_from) FROM marks GROUP BY ALL
),

unknown_classes AS (
    SELECT course_id, as_of
    FROM recent
    LEFT JOIN first_work USING (course_id)
    GROUP BY course_id, as_of
    HAVING max(duration) = 0
        OR (count(DISTINCT student_id) > 1 AND min(risk_score) = max(risk_score))
        OR (max(clicks) = 0 AND count(*) FILTER (seen_on <= as_of) = 0)
),

risks AS (
    SELECT
        scores.student_id,
        scores.course_id,
        dates.scored_on,
        scores.risk_score,
        CASE
            WHEN (scores.p_fail IS NULL) = (earlier.p_fail IS NULL)
                THEN scores.risk_score - earlier.risk_score
        END AS risk_change,
        scores.p_fail,
        scores.p_withdraw_28d,
        scores.p_alive,
        scores.last_active_date,
        scores.reasons
    FROM dates
    INNER JOIN recent AS scores
        ON scores.course_id = dates.course_id AND scores.as_of = dates.scored_on
    ANTI JOIN unknown_classes
        ON unknown_classes.course_id = scores.course_id AND unknown_classes.as_of = scores.as_of
    SEMI JOIN enrolments
        ON enrolments.course_id = scores.course_id
        AND enrolments.student_id = scores.student_id
        AND enrolments.known_from <= $as_of AND $as_of < enrolments.known_until
        AND enrolments.state = 'enrolled'
    LEFT JOIN recent AS earlier
        ON earlier.course_id = dates.course_id
        AND earlier.as_of = dates.week_before
        AND earlier.student_id = scores.student_id
    QUALIFY max(scored_on) OVER () = $as_of
),

approaches AS (
    SELECT student_id, as_of FROM published.outreach_list WHERE NOT replayed
    UNION ALL
    SELECT student_id, as_of FROM published.outreach_contacts
    UNION ALL
    -- The held-out rest as if they had been listed, so that both groups are chosen alike.
    SELECT student_id, as_of FROM trial_entries WHERE trial_name = $trial_name
)

SELECT
    risks.*,
    (list(course_id) OVER riskiest_first)[2:] AS other_courses,
    student_id IN (
        SELECT student_id FROM approaches WHERE $as_of - as_of BETWEEN 0 AND $cooldown_days - 1
    ) AS in_cooldown
FROM risks
WINDOW riskiest_first AS (
    PARTITION BY student_id ORDER BY risk_score DESC, course_id
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
)
QUALIFY row_number() OVER riskiest_first = 1
ORDER BY risk_score DESC, student_id;
