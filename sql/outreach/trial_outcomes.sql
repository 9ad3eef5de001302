-- One row per student in the trial, from the first time that they were chosen. Whether they were
-- chosen again may be an effect of being listed, so later entries are left out.
-- An outcome is NULL until it can be known for everyone who entered that course on that day.
-- Takes: finished, $horizon, $trial_name, $as_of.
WITH entries AS (
    SELECT *, as_of + $horizon AS horizon_ends
    FROM under_todays_ids('trial_entries')
    LEFT JOIN people USING (student_id)
    WHERE trial_name = $trial_name AND as_of <= $as_of
    QUALIFY row_number() OVER (PARTITION BY coalesce(person_id, student_id) ORDER BY as_of) = 1
),

activity AS (
    SELECT
        student_id,
        count(*) FILTER (date <= as_of) AS days_before,
        count(*) FILTER (date > as_of) AS days_after
    FROM entries
    INNER JOIN daily_activity USING (course_id, student_id)
    WHERE date > as_of - $horizon AND date <= horizon_ends
    GROUP BY student_id
),

standing AS (
    SELECT
        student_id,
        arg_max_null(state, known_from) IN ('withdrawn', 'dropped', 'refunded') AS has_left,
        -- An undated withdrawal goes by the day on which it became known.
        coalesce(
            arg_max_null(withdrawn_on, known_from),
            min(known_from) FILTER (state IN ('withdrawn', 'dropped', 'refunded'))
        ) AS left_on,
        arg_max_null(passed, known_from) AS passed
    FROM entries
    INNER JOIN enrolments USING (course_id, student_id)
    WHERE known_until > as_of AND known_from <= $as_of
    GROUP BY student_id
)

SELECT
    rule,
    held_out,
    holdout_share,
    risk_score,
    coalesce(days_before, 0) AS days_before,
    CASE WHEN horizon_ends <= $as_of THEN coalesce(days_after, 0) END AS active_days_28d,
    CASE WHEN horizon_ends <= $as_of THEN has_left AND left_on <= horizon_ends END AS withdrew_28d,
    CASE WHEN course_id IN (SELECT course_id FROM finished WHERE has_results) THEN passed END AS passed
FROM entries
LEFT JOIN activity USING (student_id)
LEFT JOIN standing USING (student_id)
ORDER BY student_id;
