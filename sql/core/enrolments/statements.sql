-- One row per student, course and extract that changed what the registrar says, and how long it stood.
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
)
SELECT *, min(extract_date) OVER (PARTITION BY course_id, student_id, last_enrolled, state) AS shown_since
FROM in_sequence
