-- One row per enrolment that went to the registrar before $as_of. An issued list counts only issued ones.
-- Takes: $as_of, $replayed.
SELECT course_id, student_id, max(as_of) AS checked_on
FROM (FROM published.enrolment_checks UNION ALL FROM under_todays_ids('published.enrolment_checks'))
WHERE as_of < $as_of AND ($replayed OR NOT replayed)
GROUP BY ALL;
