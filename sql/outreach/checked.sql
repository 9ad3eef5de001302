-- One row per enrolment that went to the registrar before $as_of. An issued list counts only issued ones.
SELECT course_id, student_id
FROM published.enrolment_checks
WHERE as_of < $as_of AND ($replayed OR NOT replayed);
