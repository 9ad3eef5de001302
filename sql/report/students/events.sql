-- One row per time that a student was listed or contacted. Replayed lists reached nobody, and are
-- left out unless the report shows one.
-- Takes: ids, $issued_on, $as_of.
WITH events AS (
    SELECT
        student_id, as_of, course_id, 1 AS turn,
        concat('Listed for ', course_id, ': ' || nullif(array_to_string(why_now, '. '), '')) AS text
    FROM outreach_list
    WHERE NOT replayed OR as_of = $issued_on
    UNION ALL
    SELECT student_id, as_of, course_id, 2, concat('Listed for the registrar in ', course_id, ': ', note)
    FROM enrolment_checks
    WHERE NOT replayed OR as_of = $issued_on
    UNION ALL
    SELECT
        student_id, as_of, NULL, if(outcome = 'do not contact', 4, 3),
        CASE outcome
            WHEN 'reached' THEN 'Contacted, and reached'
            WHEN 'no answer' THEN 'Contacted, with no answer'
            WHEN 'referred' THEN 'Contacted, and referred'
            WHEN 'do not contact' THEN 'Asked not to be contacted'
            ELSE 'May be contacted again'
        END
    FROM outreach_contacts
)

SELECT coalesce(newest_id, student_id) AS student_id, course_id, as_of AS date, text
FROM events
LEFT JOIN ids USING (student_id)
WHERE as_of <= $as_of
ORDER BY as_of DESC, turn DESC, text, events.student_id;
