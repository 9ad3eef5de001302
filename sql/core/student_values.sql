-- Fills student_values for the people in `rolls`, with those values that are `wanted` of each source.
-- An id matches exactly, or loosely if that leaves no doubt. The value with the latest date stands.
-- Takes: rolls, wanted.
DELETE FROM student_values;
INSERT INTO student_values
WITH ids AS (
    SELECT DISTINCT listed_id, person_id FROM rolls
),
loose_ids AS (
    SELECT loose(listed_id) AS loose_id, min(person_id) AS person_id FROM ids GROUP BY ALL HAVING count(DISTINCT person_id) = 1
),
owned AS (
    SELECT stored.* EXCLUDE (course_id, student_id), course_id AS code, coalesce(ids.person_id, loose_ids.person_id) AS person_id
    FROM history.student_values AS stored
    SEMI JOIN wanted USING (source, name)
    LEFT JOIN ids ON listed_id = student_id
    LEFT JOIN loose_ids ON loose_id = loose(student_id)
),
codes AS (
    SELECT course_id, student_id, person_id, list(DISTINCT upper(coalesce(listed_course, course_id))) AS codes
    FROM rolls
    GROUP BY ALL
),
by_day AS (
    SELECT
        course_id, student_id, name, greatest(known_on, start_date) AS known_from,
        max({date: date, is_own: code IS NOT NULL, read: read_after, value: value}) AS newest
    FROM owned
    JOIN codes USING (person_id)
    JOIN courses USING (course_id)
    WHERE known_on <= end_date AND (code IS NULL OR list_contains(codes, upper(code)))
    GROUP BY ALL
)
SELECT course_id, student_id, name, known_from, (max(newest) OVER (PARTITION BY course_id, student_id, name ORDER BY known_from)).value
FROM by_day
ORDER BY ALL;
