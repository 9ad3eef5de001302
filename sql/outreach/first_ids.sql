SELECT student_id, person_id FROM people
