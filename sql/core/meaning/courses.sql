-- One row per course of a registrar that had begun by $as_of, with its students as known then.
-- Courses that name no term go by their month, as in core/term_outcomes.
-- Takes: $as_of.
WITH students AS (
    SELECT
        course_id,
        bool_or(withdrawn_on IS NOT NULL) AS had_withdrawal_date,
        min(known_from) FILTER (state = 'enrolled' AND passed IS NOT NULL) AS result_known,
        arg_max(state, known_from) AS last_state,
        arg_max_null(passed, known_from) AS last_passed,
        arg_max(enrolled_on, known_from) AS joined_on
    FROM enrolments
    WHERE known_from <= $as_of
    GROUP BY course_id, student_id
    HAVING $as_of < max(known_until) AND last_state NOT IN ('vanished', 'staff')
),
begun AS (
    SELECT *, if(is_rolling(end_date), NULL, (end_date - start_date) // 3)::INTEGER AS third
    FROM courses
    JOIN (SELECT course_id, min(source) AS source FROM history.extracts GROUP BY course_id) USING (course_id)
    WHERE start_date <= $as_of
)
SELECT
    source,
    coalesce(term, strftime(start_date, 'from %Y-%m')) AS term,
    course_id,
    start_date,
    end_date,
    count(*) AS listed,
    count(*) FILTER (last_state = 'enrolled') AS stayed,
    count(*) FILTER (last_state = 'enrolled' AND last_passed) AS passed,
    count(*) FILTER (last_state = 'enrolled' AND NOT last_passed) AS failed,
    count(*) FILTER (last_state = 'withdrawn') AS withdrew,
    count(*) FILTER (last_state IN ('enrolled', 'withdrawn') AND had_withdrawal_date) AS dated,
    count(*) FILTER (joined_on > end_date - third) AS joined_late,
    count(*) FILTER (last_state = 'enrolled' AND last_passed IS NOT NULL AND result_known < start_date + third) AS early_results
FROM begun
JOIN students USING (course_id)
GROUP BY ALL
ORDER BY start_date DESC, course_id
