-- One row per date and course that any of `students` has ever taken, beside the one that they are in.
-- A finished course stands as it did on `settled_on`, so that every later date can share its marks.
-- Takes: students.
WITH persons AS (
    SELECT course_id, coalesce(person_id, student_id) AS person, min(known_from) AS known_on
    FROM enrolments
    LEFT JOIN people USING (student_id)
    GROUP BY ALL
),
taken AS (
    SELECT DISTINCT theirs.course_id, as_of
    FROM students
    LEFT JOIN people USING (student_id)
    JOIN persons AS theirs ON person = coalesce(person_id, student_id)
    WHERE theirs.course_id <> students.course_id AND known_on <= as_of
),
late_facts AS (
    SELECT course_id, known_on FROM fact_digests JOIN courses USING (course_id) WHERE known_on > end_date
)
SELECT taken.course_id, as_of, coalesce(known_on, least(as_of, end_date)) AS settled_on
FROM taken
JOIN courses USING (course_id)
ASOF LEFT JOIN late_facts ON late_facts.course_id = taken.course_id AND as_of >= known_on
WHERE NOT is_whole_term(module)
