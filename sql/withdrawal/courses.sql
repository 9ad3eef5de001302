-- One row per course that had started by $as_of, with its students' spells at risk.
-- A spell runs from the end of day `entry` to the end of day `exit`, and stands for `students` who
-- are alike. A withdrawal after the course's last day is not a withdrawal from it.
-- Takes: $as_of.
WITH started AS (
    SELECT *, least(end_date, $as_of) AS seen_until
    FROM courses
    WHERE greatest(start_date, opened_on) <= $as_of AND coalesce($as_of < closed_on, true) AND NOT is_rolling(end_date)
        AND NOT is_whole_term(module)
),
spells AS (
    SELECT
        course_id,
        state = 'withdrawn' AND withdrawn_on IS NULL AS undated,
        coalesce(withdrawn_on <= seen_until, false) AS withdrew,
        greatest(enrolled_on - start_date, 0) AS entry,
        least(withdrawn_on, seen_until) - start_date AS exit,
        count(*) AS students
    FROM enrolments
    JOIN started USING (course_id)
    WHERE $as_of >= known_from AND $as_of < known_until
        AND state IN ('enrolled', 'withdrawn')
        AND enrolled_on <= seen_until
    GROUP BY ALL
),
of_course AS (
    SELECT
        course_id,
        sum(students) FILTER (undated) AS undated,
        sum(students) FILTER (withdrew AND exit <= entry) AS never_started,
        sum(students) FILTER (NOT undated AND NOT withdrew) AS enrolled,
        list([entry, exit, withdrew::INTEGER, students]) FILTER (NOT undated AND exit > entry) AS spells
    FROM spells
    GROUP BY course_id
)
SELECT
    course_id,
    module,
    term,
    start_date,
    end_date - start_date AS last_day,
    seen_until - start_date AS day,
    coalesce(undated, 0)::INTEGER AS undated,
    coalesce(never_started, 0)::INTEGER AS never_started,
    coalesce(enrolled, 0)::INTEGER AS enrolled,
    coalesce(spells, []) AS spells
FROM started
LEFT JOIN of_course USING (course_id)
ORDER BY course_id
