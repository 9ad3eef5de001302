-- One row per course, and each code and id under which someone may be on its roll.
-- student_id is what the course calls them: their newest id that was in use before it ended.
-- Takes: listings.
WITH first_listings AS (
    SELECT course_id AS listed_course, student_id AS listed_id, min(extract_date) AS listed_on
    FROM history.records
    GROUP BY ALL
),
own_rolls AS (
    SELECT source FROM course_links WHERE NOT has_registrar
),
seen AS MATERIALIZED (
    SELECT DISTINCT source, lms_course_id, student_id
    FROM (
        SELECT source, lms_course_id, lms_user_id FROM history.lms_enrolments SEMI JOIN own_rolls USING (source)
        UNION SELECT source, lms_course_id, lms_user_id FROM lms_days SEMI JOIN own_rolls USING (source)
    )
    JOIN accounts USING (source, lms_user_id)
),
listed AS (
    SELECT *, coalesce(people.person_id, listed_id) AS person
    FROM (
        FROM listings JOIN first_listings USING (listed_course)
        UNION BY NAME
        SELECT course_id, student_id AS listed_id
        FROM course_links
        JOIN seen USING (source, lms_course_id)
        WHERE NOT has_registrar
    )
    LEFT JOIN people ON student_id = listed_id
),
first_ids AS (
    SELECT course_id, person, first(listed_id ORDER BY listed_on, position) AS first_id
    FROM listed
    WHERE person_id IS NOT NULL
    GROUP BY ALL
),
in_use AS (
    SELECT course_id, person, arg_max(listed_id, position) AS newest_id
    FROM first_ids
    JOIN courses USING (course_id)
    JOIN (
        SELECT person, listed_id, position, min(listed_on) AS since FROM listed WHERE person_id IS NOT NULL GROUP BY ALL
    ) USING (person)
    WHERE coalesce(since <= least(end_date, closed_on - 1), true)
    GROUP BY ALL
)
SELECT
    course_id,
    coalesce(newest_id, first_id, listed_id) AS student_id,
    person AS person_id,
    listed_course,
    listed_id,
    dropped_on
FROM listed
LEFT JOIN first_ids USING (course_id, person)
LEFT JOIN in_use USING (course_id, person)
