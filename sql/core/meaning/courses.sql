-- One row per course of $source that had begun by $as_of, with its students as known then.
-- Courses that name no term go by their month, as in core/term_outcomes. A count of nobody may be NULL.
-- $known_words are the grades, as kept in as_read, that have a meaning.
-- A whole term has no grades to misread, and is judged only while it runs.
-- Takes: $source, $as_of, $known_words, $results_lag_days.
WITH begun AS (
    SELECT *, if(is_rolling(end_date), NULL, (end_date - start_date) // 3)::INTEGER AS third
    FROM courses
    JOIN (
        SELECT course_id, min(source) AS source, min(extract_date) AS first_extract
        FROM history.extracts
        GROUP BY course_id
    ) USING (course_id)
    WHERE source = $source AND start_date <= $as_of AND (end_date >= $as_of OR NOT is_whole_term(module))
),
students AS (
    SELECT
        course_id,
        bool_or(withdrawn_on IS NOT NULL) AS had_withdrawal_date,
        min(known_from) FILTER (state = 'enrolled' AND passed IS NOT NULL) AS result_known,
        arg_max(state, known_from) AS last_state,
        arg_max_null(passed, known_from) AS last_passed,
        arg_max_null(coalesce(grade, mark::VARCHAR, gpa::VARCHAR), known_from) AS last_grade,
        arg_max(enrolled_on, known_from) AS joined_on
    FROM enrolments
    SEMI JOIN begun USING (course_id)
    WHERE known_from <= $as_of
    GROUP BY course_id, student_id
    HAVING $as_of < max(known_until) AND last_state NOT IN ('vanished', 'staff')
),
counted AS (
    SELECT
        course_id,
        count(*) AS listed,
        count(*) FILTER (last_state = 'enrolled') AS stayed,
        count(*) FILTER (last_state = 'enrolled' AND last_passed) AS passed,
        count(*) FILTER (last_state = 'enrolled' AND NOT last_passed) AS failed,
        count(DISTINCT last_grade) FILTER (last_passed) AS passing_grades,
        count(*) FILTER (last_state = 'withdrawn') AS withdrew,
        count(*) FILTER (last_state IN ('enrolled', 'withdrawn') AND had_withdrawal_date) AS dated,
        count(*) FILTER (joined_on > end_date - third) AS joined_late,
        count(*) FILTER (last_state = 'enrolled' AND last_passed IS NOT NULL AND result_known < start_date + third) AS early_results
    FROM begun
    JOIN students USING (course_id)
    GROUP BY course_id
),
-- What the core tables leave out: the waiting list, the day of a drop, and grades with no meaning.
records AS (
    SELECT
        course_id,
        arg_max(state, extract_date) AS last_state,
        arg_max_null(withdrawn_on, extract_date) AS left_on,
        arg_max_null(
            passed IS NULL
            AND end_date + if(extract_date <= $as_of, 0, $results_lag_days) <= $as_of
            AND coalesce(as_read.result_on, end_date) <= $as_of
            AND list_bool_or([
                starts_with(word, '#') AND NOT list_contains($known_words::VARCHAR[], word)
                FOR word IN [as_read.result, as_read.grade, as_read.mark, as_read.gpa]
            ]),
            extract_date
        ) AS has_unknown_grade
    FROM history.records
    JOIN begun USING (source, course_id)
    WHERE extract_date <= greatest($as_of, first_extract)
    GROUP BY course_id, student_id
),
left_out AS (
    SELECT
        course_id,
        count(*) FILTER (last_state = 'waitlisted') AS waiting,
        count(*) FILTER (last_state IN ('dropped', 'waitlisted') AND left_on BETWEEN start_date + third AND least(end_date, $as_of)) AS dropped_late,
        count(*) FILTER (last_state = 'enrolled' AND has_unknown_grade) AS unknown_grades
    FROM records
    JOIN begun USING (course_id)
    GROUP BY course_id
)
SELECT
    coalesce(term, strftime(start_date, 'from %Y-%m')) AS term,
    course_id,
    start_date,
    end_date,
    counted.* EXCLUDE (course_id),
    left_out.* EXCLUDE (course_id)
FROM begun
LEFT JOIN counted USING (course_id)
LEFT JOIN left_out USING (course_id)
ORDER BY start_date DESC, course_id
