-- One row per time that a student was listed, sent a message or contacted. Replayed lists reached nobody, and are
-- left out unless the report shows one.
-- Takes: ids, $issued_on, $as_of.
WITH events AS (
    SELECT
        student_id, as_of, course_id, -1 AS turn,
        concat('Listed for ', course_id, ': ' || nullif(array_to_string(why_now, '. '), '')) AS text
    FROM outreach_list
    WHERE NOT replayed OR as_of = $issued_on
    UNION ALL
    SELECT student_id, as_of, course_id, 0, concat('Listed for the registrar in ', course_id, ': ', note)
    FROM enrolment_checks
    WHERE NOT replayed OR as_of = $issued_on
    UNION ALL
    SELECT
        student_id, as_of, course_id, 0,
        concat(
            if(state = 'uncertain', 'May have been sent', 'Sent'), ' a message on ', strftime(as_of + 1, '%-d %b'),
            ' about ', coalesce(next_term, course_id), ': ', items.kind, strftime(due_on, ' (naming the work due on %-d %b)')
        )
    FROM message_items AS items
    JOIN (SELECT as_of, student_id, state FROM messages) USING (as_of, student_id)
    WHERE state IN ('sent', 'handed over', 'uncertain')
    UNION ALL BY NAME
    SELECT student_id, as_of, turn, outcome, contacted_by, follow_up_on, source = 'web' AS is_web FROM outreach_contacts
)

SELECT
    coalesce(newest_id, student_id) AS student_id, course_id, as_of AS date, text, outcome, contacted_by AS "by",
    follow_up_on, is_web
FROM events
LEFT JOIN ids USING (student_id)
WHERE as_of <= $as_of
ORDER BY as_of DESC, turn DESC, text, outcome DESC, events.student_id;
