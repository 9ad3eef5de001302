-- One row per id of a person who has had several, with the one that their latest course uses.
SELECT student_id, current_id
FROM people
JOIN (
    SELECT person_id, arg_max(student_id, (end_date, position)) AS current_id
    FROM people
    JOIN enrolments USING (student_id)
    JOIN courses USING (course_id)
    GROUP BY person_id
) USING (person_id)
