SELECT person_id, student_id FROM people ORDER BY person_id, position
