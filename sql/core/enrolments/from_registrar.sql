-- The rows of enrolments for courses that have a registrar. In a course's first extract a fact is
-- known on its own date; a change in a later one is known no earlier than that extract.
WITH unenrolments AS (
    SELECT
        course_id, student_id, extract_date,
        coalesce(max(date) FILTER (date <= shown_since), min(date)) AS unenrolled_on
    FROM statements
    JOIN lms_changes USING (course_id, student_id)
    WHERE state IN ('withdrawn', 'refunded') AND withdrawn_on IS NULL AND NOT enrolled
    GROUP BY course_id, student_id, extract_date
),
dated AS (
    SELECT
        *,
        coalesce(enrolled_on, if(first_listed = first_extract, start_date, first_listed)) AS joined_on,
        greatest(valid_from, joined_on) AS joined_known,
        greatest(valid_from, coalesce(result_on, least(end_date + $results_lag_days::INTEGER, first_made_on))) AS result_known,
        CASE WHEN state IN ('withdrawn', 'refunded') THEN coalesce(
            withdrawn_on, least(unenrolled_on, if(shown_since > first_extract, shown_since, NULL))
        ) END AS left_on,
        CASE
            WHEN state = 'enrolled' THEN NULL
            WHEN withdrawn_on IS NOT NULL THEN withdrawn_on
            WHEN NOT is_first THEN valid_from
            -- Undated, a refund falls in the add/drop period, before there is anything to score.
            WHEN state = 'refunded' THEN least(coalesce(left_on, joined_known), result_known)
            ELSE least(left_on, result_known)
        END AS left_known
    FROM statements
    LEFT JOIN unenrolments USING (course_id, student_id, extract_date)
    LEFT JOIN account_dates USING (course_id, student_id)
),
turning_points AS (
    SELECT
        *,
        unnest(list_distinct([
            joined_known, left_known, left_on, account_from,
            if(coalesce(passed::DOUBLE, gpa, mark) IS NULL, NULL, result_known)
        ])) AS known_from
    FROM dated
),
versions AS (
    SELECT *, if(left_known <= known_from, state, 'enrolled') AS state_then FROM turning_points
)
SELECT
    course_id,
    student_id,
    known_from,
    lead(known_from, 1, valid_until) OVER (PARTITION BY course_id, student_id, extract_date ORDER BY known_from) AS known_until,
    state_then AS state,
    coalesce(account_from <= known_from, false) AS has_account,
    joined_on AS enrolled_on,
    if(state_then = 'withdrawn' AND left_on <= known_from, left_on, NULL) AS withdrawn_on,
    CASE
        WHEN state_then = 'withdrawn' THEN false
        WHEN state = 'enrolled' AND result_known <= known_from THEN passed
    END AS passed,
    if(state = 'enrolled' AND result_known <= known_from, gpa, NULL) AS gpa,
    if(state = 'enrolled' AND result_known <= known_from, mark, NULL) AS mark,
    previous_attempts,
    credits,
    education_level
FROM versions
WHERE known_from >= joined_known AND known_from < valid_until
