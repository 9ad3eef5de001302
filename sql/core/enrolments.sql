-- Fills enrolments: from the registrar's extracts, or else from the activity source.
DELETE FROM enrolments;

-- Accounts are joined in a statement of their own: by source alone, every one meets every course.
CREATE OR REPLACE TEMP TABLE account_changes AS
SELECT
    source, lms_course_id, student_id, local_date(changed_at) AS date,
    arg_max(enrolled, 2 * changed_at + enrolled::INTEGER) AS enrolled
FROM history.lms_enrolments
JOIN accounts USING (source, lms_user_id)
GROUP BY source, lms_course_id, lms_user_id, student_id, date;

CREATE OR REPLACE TEMP TABLE lms_changes AS
SELECT course_id, student_id, has_registrar, date, bool_or(enrolled) AS enrolled
FROM account_changes
JOIN course_links USING (source, lms_course_id)
JOIN courses USING (course_id)
-- Clearing a course out at its end is housekeeping, not withdrawal.
WHERE if(enrolled, date <= end_date AND NOT has_registrar, date < end_date) AND NOT is_shared
GROUP BY ALL;

CREATE OR REPLACE TEMP TABLE registered_accounts AS
SELECT course_id, student_id, source, created_on
FROM (SELECT DISTINCT course_id, student_id FROM history.records)
JOIN accounts USING (student_id);

-- The registrar. In a course's first extract a fact is known on its own date; a change in a later
-- one is known no earlier than that extract.
INSERT INTO enrolments
WITH first_extracts AS (
    SELECT course_id, min(extract_date) AS first_extract, min(made_on) AS first_made_on
    FROM history.extracts
    ANTI JOIN (FROM course_links WHERE NOT has_registrar) USING (course_id)
    GROUP BY course_id
),
statements AS (
    FROM history.records
    QUALIFY row_number() OVER (
        PARTITION BY course_id, student_id, extract_date ORDER BY state = 'vanished', passed IS NULL, source
    ) = 1
),
-- An outcome stands when the registrar later stops listing its student.
standing AS (
    FROM statements
    WINDOW student AS (PARTITION BY course_id, student_id ORDER BY extract_date)
    QUALIFY state <> 'vanished' OR (lag(state) OVER student = 'enrolled' AND lag(passed) OVER student IS NULL)
),
in_sequence AS (
    SELECT
        *,
        extract_date = first_extract AS is_first,
        if(is_first, DATE '0001-01-01', extract_date) AS valid_from,
        lead(extract_date, 1, DATE '9999-12-31') OVER student AS valid_until,
        min(extract_date) OVER student AS first_listed,
        max(if(state = 'enrolled', extract_date, NULL)) OVER student AS last_enrolled
    FROM standing
    JOIN first_extracts USING (course_id)
    JOIN courses USING (course_id)
    WINDOW student AS (PARTITION BY course_id, student_id ORDER BY extract_date)
),
spells AS (
    SELECT *, min(extract_date) OVER (PARTITION BY course_id, student_id, last_enrolled, state) AS shown_since
    FROM in_sequence
),
unenrolments AS (
    SELECT
        course_id, student_id, extract_date,
        coalesce(max(date) FILTER (date <= shown_since), min(date)) AS unenrolled_on
    FROM spells
    JOIN lms_changes USING (course_id, student_id)
    WHERE state IN ('withdrawn', 'refunded') AND withdrawn_on IS NULL
    GROUP BY course_id, student_id, extract_date
),
with_accounts AS (
    SELECT course_id, student_id, min(coalesce(created_on, DATE '0001-01-01')) AS account_from
    FROM registered_accounts
    SEMI JOIN course_links USING (course_id, source)
    GROUP BY ALL
),
-- Where no source lists its accounts, a student who never came is silent, not missing: unless
-- people do come and not one is on the roll, which means that the ids are of different kinds.
without_lists AS (
    FROM (
        SELECT course_id FROM course_links
        EXCEPT SELECT course_id FROM course_links SEMI JOIN history.lms_users USING (source)
    )
    ANTI JOIN (
        SELECT course_id
        FROM (FROM course_links ANTI JOIN with_accounts USING (course_id))
        JOIN lms_days USING (source, lms_course_id)
        WHERE exclusion IS NULL
    ) USING (course_id)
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
        END AS left_known,
        if(course_id IN (FROM without_lists), DATE '0001-01-01', account_from) AS account_known
    FROM spells
    LEFT JOIN unenrolments USING (course_id, student_id, extract_date)
    LEFT JOIN with_accounts USING (course_id, student_id)
),
turning_points AS (
    SELECT
        *,
        unnest(list_distinct([
            joined_known, left_known, left_on, account_known,
            if(coalesce(passed::DOUBLE, gpa, mark) IS NULL, NULL, result_known)
        ])) AS known_from
    FROM dated
)
SELECT
    course_id,
    student_id,
    known_from,
    lead(known_from, 1, valid_until) OVER (PARTITION BY course_id, student_id, extract_date ORDER BY known_from),
    if(left_known <= known_from, state, 'enrolled') AS state_then,
    coalesce(account_known <= known_from, false),
    joined_on,
    if(state_then = 'withdrawn' AND left_on <= known_from, left_on, NULL),
    CASE
        WHEN state_then = 'withdrawn' THEN false
        WHEN state = 'enrolled' AND result_known <= known_from THEN passed
    END,
    if(state = 'enrolled' AND result_known <= known_from, gpa, NULL),
    if(state = 'enrolled' AND result_known <= known_from, mark, NULL),
    previous_attempts,
    credits,
    education_level
FROM turning_points
WHERE known_from >= joined_known AND known_from < valid_until
ORDER BY course_id, student_id, known_from;

-- No registrar: the activity source's own enrolments or, lacking those too, whoever clicks.
INSERT INTO enrolments BY NAME
WITH without_rolls AS (
    FROM course_links
    JOIN courses USING (course_id)
    WHERE NOT has_registrar AND course_id NOT IN (
        SELECT course_id FROM course_links SEMI JOIN history.lms_enrolments USING (source)
    )
),
visitors AS (
    SELECT
        course_id, source, lms_user_id, start_date,
        min(date) FILTER (date >= start_date - 28) AS first_click,
        min(date) FILTER (staff_only) AS staff_from
    FROM lms_days
    JOIN without_rolls USING (source, lms_course_id)
    WHERE exclusion IS NULL AND date <= end_date
    GROUP BY ALL
),
clickers AS (
    SELECT course_id, student_id, start_date, min(first_click) AS first_click, min(staff_from) AS staff_from
    FROM visitors
    JOIN accounts USING (source, lms_user_id)
    GROUP BY ALL
),
-- A site with no roles takes someone off the roll on the day that they first act as staff.
acting_as_staff AS (
    SELECT DISTINCT course_id, student_id, date, true AS is_staff
    FROM (FROM course_links WHERE NOT has_registrar)
    JOIN (FROM lms_days WHERE staff_only) USING (source, lms_course_id)
    JOIN accounts USING (source, lms_user_id)
),
changes AS (
    SELECT
        course_id, student_id, date,
        CASE WHEN enrolled THEN 'enrolled' WHEN is_staff THEN 'staff' ELSE 'withdrawn' END AS state,
        date AS since
    FROM lms_changes
    LEFT JOIN acting_as_staff USING (course_id, student_id, date)
    WHERE NOT has_registrar
    QUALIFY enrolled <> lag(enrolled, 1, false) OVER (PARTITION BY course_id, student_id ORDER BY date)
    UNION ALL
    SELECT course_id, student_id, first_click, 'enrolled', least(first_click, start_date)
    FROM clickers
    WHERE first_click < coalesce(staff_from, DATE '9999-12-31')
    UNION ALL
    SELECT course_id, student_id, staff_from, 'staff', staff_from FROM clickers WHERE first_click < staff_from
)
SELECT
    course_id,
    student_id,
    date AS known_from,
    lead(date, 1, DATE '9999-12-31') OVER student AS known_until,
    state,
    true AS has_account,
    min(since) OVER student AS enrolled_on,
    if(state = 'withdrawn', date, NULL) AS withdrawn_on,
    if(state = 'withdrawn', false, NULL) AS passed
FROM changes
WINDOW student AS (PARTITION BY course_id, student_id ORDER BY date)
ORDER BY course_id, student_id, date;
