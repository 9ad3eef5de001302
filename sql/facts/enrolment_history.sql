-- Replaces some `days` of published.enrolment_history. A version that changes none of its columns is left out.
-- Takes: days, students.
DELETE FROM published.enrolment_history WHERE as_of IN (FROM days);
INSERT INTO published.enrolment_history
SELECT
    known_from AS as_of, course_id, student_id, state, enrolled_on, withdrawn_on, passed, programme, faculty,
    grade, mark, course_credits
FROM enrolments
SEMI JOIN students USING (course_id, student_id)
SEMI JOIN (FROM enrolments WHERE known_from IN (FROM days)) USING (course_id, student_id)
WHERE state <> 'staff'
QUALIFY as_of IN (FROM days) AND (state, enrolled_on, withdrawn_on, passed, programme, faculty, grade, mark, course_credits) IS DISTINCT FROM
    lag((state, enrolled_on, withdrawn_on, passed, programme, faculty, grade, mark, course_credits))
        OVER (PARTITION BY course_id, student_id ORDER BY known_from)
ORDER BY as_of, course_id, student_id;
