-- The rows of published.enrolment_history. A version that changes none of its columns is left out.
CREATE OR REPLACE TEMP VIEW fresh AS
SELECT known_from AS as_of, course_id, student_id, state, enrolled_on, withdrawn_on, passed, programme, faculty
FROM enrolments
JOIN published_students USING (course_id, student_id)
WHERE known_from <= horizon AND state <> 'staff'
QUALIFY (state, enrolled_on, withdrawn_on, passed, programme, faculty) IS DISTINCT FROM
    lag((state, enrolled_on, withdrawn_on, passed, programme, faculty))
        OVER (PARTITION BY course_id, student_id ORDER BY known_from);
