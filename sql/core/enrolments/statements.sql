-- One row per student, course and extract that changed what the registrar says, and how long it stood.
-- A student on the waiting list is not on the roll, and so has no row until they get a place.
-- Takes: listings, rolls.
WITH first_extracts AS (
    SELECT listings.course_id, min(extract_date) AS first_extract, min(made_on) AS first_made_on
    FROM history.extracts
    JOIN listings ON listed_course = extracts.course_id
    GROUP BY ALL
),
their_records AS (
    FROM history.records WHERE course_id IN (SELECT listed_course FROM rolls)
),
listed AS (
    FROM (
        SELECT rolls.* EXCLUDE (person_id, dropped_on), records.* EXCLUDE (course_id, student_id)
            REPLACE (if(state = 'waitlisted', 'vanished', state) AS state)
        FROM changes_in('their_records') AS records
        JOIN rolls ON listed_course = records.course_id AND listed_id = records.student_id
        UNION ALL BY NAME
        SELECT * EXCLUDE (person_id, dropped_on), dropped_on AS extract_date, 'vanished' AS state
        FROM rolls
        WHERE dropped_on IS NOT NULL
    )
    QUALIFY row_number() OVER (
        PARTITION BY course_id, listed_course, listed_id, extract_date ORDER BY state = 'vanished', passed IS NULL, source
    ) = 1
),
under_several AS (
    SELECT course_id, student_id FROM rolls GROUP BY ALL HAVING count(*) > 1
),
-- Of a person's rows under several ids or codes, the one that is enrolled stands.
statements AS (
    SELECT * EXCLUDE (listed_course, listed_id) FROM listed ANTI JOIN under_several USING (course_id, student_id)
    UNION ALL BY NAME
    SELECT turns.extract_date, listed.* EXCLUDE (extract_date, listed_course, listed_id)
    FROM (SELECT DISTINCT course_id, student_id, extract_date FROM listed SEMI JOIN under_several USING (course_id, student_id)) AS turns
    JOIN rolls USING (course_id, student_id)
    ASOF JOIN (FROM listed SEMI JOIN under_several USING (course_id, student_id)) AS listed
        USING (course_id, listed_course, listed_id, extract_date)
    QUALIFY row_number() OVER (
        PARTITION BY turns.course_id, turns.student_id, turns.extract_date
        ORDER BY state = 'vanished', state <> 'enrolled', passed IS NULL, listed.extract_date DESC, listed_course, listed_id
    ) = 1
),
-- A row may keep the day of a withdrawal after the student has come back. It then has a pass or a
-- later enrolment, or no longer has the grade or status that said withdrawn.
with_returns AS (
    SELECT * REPLACE (CASE WHEN came_back THEN 'enrolled' WHEN marked_withdrawn = false THEN 'withdrawn' ELSE state END AS state)
    FROM (
        SELECT *, coalesce(NOT marked_withdrawn AND (
            passed OR enrolled_on > withdrawn_on
            OR (state = 'enrolled' AND withdrawn_on < extract_date)
            OR bool_or(marked_withdrawn) OVER (PARTITION BY course_id, student_id, withdrawn_on ORDER BY extract_date)
        ), false) AS came_back
        FROM statements
    )
),
-- An outcome stands when the registrar later stops listing its student.
standing AS (
    FROM with_returns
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
)
SELECT *, min(extract_date) OVER (PARTITION BY course_id, student_id, last_enrolled, state) AS shown_since
FROM in_sequence
