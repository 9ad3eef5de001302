-- The rows of enrolments for courses that have a registrar. In a course's first extract a fact is
-- known on its own date; a change in a later one is known no earlier than that extract.
-- Takes: statements, lms_changes, members, account_dates, suspensions, $results_lag_days.
WITH unenrolments AS (
    SELECT
        course_id, student_id, extract_date,
        coalesce(max(date) FILTER (date <= shown_since), min(date)) AS unenrolled_on
    FROM statements
    JOIN lms_changes USING (course_id, student_id)
    WHERE state IN ('withdrawn', 'dropped', 'refunded') AND withdrawn_on IS NULL AND NOT enrolled
    GROUP BY course_id, student_id, extract_date
),
-- Where only a date says that they left, being enrolled in the LMS again says that they came back.
reenrolments AS (
    SELECT course_id, student_id, extract_date, min(date) AS reenrolled_on
    FROM statements
    JOIN (
        FROM lms_changes QUALIFY enrolled AND NOT lag(enrolled) OVER (PARTITION BY course_id, student_id ORDER BY date)
    ) USING (course_id, student_id)
    WHERE NOT marked_withdrawn AND date > withdrawn_on
    GROUP BY ALL
),
-- With rolling starts, an enrolment with no date cannot be taken to be from day 0.
first_visits AS (
    SELECT course_id, student_id, min(date) AS first_visit
    FROM (FROM members WHERE is_rolling(end_date))
    JOIN lms_days USING (source, lms_course_id, lms_user_id)
    WHERE exclusion IS NULL AND date >= start_date AND first_at BETWEEN from_read AND to_read
    GROUP BY ALL
),
dated AS (
    SELECT
        *,
        coalesce(enrolled_on, CASE
            WHEN is_rolling(end_date) THEN least(first_visit, if(first_listed = first_extract, first_made_on, first_listed))
            WHEN first_listed = first_extract THEN start_date
            ELSE first_listed
        END) AS joined_on,
        greatest(valid_from, joined_on) AS joined_known,
        greatest(valid_from, coalesce(result_on, least(end_date + $results_lag_days::INTEGER, first_made_on))) AS result_known,
        CASE WHEN state IN ('withdrawn', 'dropped', 'refunded') OR came_back THEN coalesce(
            withdrawn_on, least(unenrolled_on, if(shown_since > first_extract, shown_since, NULL))
        ) END AS left_on,
        CASE
            WHEN state = 'enrolled' AND NOT came_back THEN NULL
            WHEN withdrawn_on IS NOT NULL THEN withdrawn_on
            WHEN NOT is_first THEN valid_from
            -- Undated, a drop falls in the add/drop period, before there is anything to score.
            WHEN state IN ('dropped', 'refunded') THEN least(coalesce(left_on, joined_known), result_known)
            ELSE least(left_on, result_known)
        END AS left_known,
        -- A first extract does not say when they came back, so the days before it must not know.
        least(reenrolled_on, CASE
            WHEN came_back AND enrolled_on > withdrawn_on THEN enrolled_on
            WHEN came_back THEN if(is_first, if(passed, result_known, first_made_on), valid_from)
        END) AS back_known
    FROM statements
    LEFT JOIN unenrolments USING (course_id, student_id, extract_date)
    LEFT JOIN reenrolments USING (course_id, student_id, extract_date)
    LEFT JOIN account_dates USING (course_id, student_id)
    LEFT JOIN first_visits USING (course_id, student_id)
    LEFT JOIN suspensions USING (course_id, student_id)
),
turning_points AS (
    SELECT
        *,
        state = 'enrolled' OR back_known IS NOT NULL AS has_outcome,
        unnest(list_distinct([
            joined_known, left_known, left_on, back_known, account_from,
            if(has_outcome AND (coalesce(passed::DOUBLE, gpa, mark) IS NOT NULL OR grade IS NOT NULL), result_known, NULL)
        ] || coalesce(suspension_turns, []))) AS known_from
    FROM dated
),
versions AS (
    SELECT
        *,
        CASE
            WHEN back_known <= known_from OR (left_known <= known_from) IS NOT TRUE THEN 'enrolled'
            WHEN came_back THEN 'withdrawn'
            ELSE state
        END AS state_then,
        has_outcome AND state_then = 'enrolled' AND result_known <= known_from AS has_result
    FROM turning_points
)
SELECT
    course_id,
    student_id,
    known_from,
    lead(known_from, 1, valid_until) OVER (PARTITION BY course_id, student_id, extract_date ORDER BY known_from) AS known_until,
    state_then AS state,
    coalesce(account_from <= known_from, false) AS has_account,
    coalesce(len([turn FOR turn IN suspension_turns IF turn <= known_from]) % 2 = 1, false) AS is_suspended,
    joined_on AS enrolled_on,
    if(state_then = 'withdrawn' AND left_on <= known_from, left_on, NULL) AS withdrawn_on,
    CASE WHEN state_then = 'withdrawn' THEN false WHEN has_result THEN passed END AS passed,
    if(has_result, gpa, NULL) AS gpa,
    if(has_result, mark, NULL) AS mark,
    if(has_result OR (state_then <> 'enrolled' AND marked_withdrawn IS NOT FALSE), grade, NULL) AS grade,
    course_credits,
    if(has_result, credits_earned, NULL) AS credits_earned,
    previous_attempts,
    credits,
    programme,
    faculty,
    prior_gpa,
    education_level
FROM versions
WHERE known_from >= joined_known AND known_from < valid_until
