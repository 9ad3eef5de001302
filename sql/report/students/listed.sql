-- One row per student on the list issued on $issued_on, with what is known of them by the report's date.
-- Takes: ids, $issued_on, $as_of.
SELECT
    listed.* EXCLUDE (student_id, withdrawn_on, withdrawal_known_on),
    coalesce(newest_id, listed.student_id) AS student_id,
    coalesce(withdrawal_known_on <= $as_of, false) AS withdrawn,
    CASE WHEN withdrawn THEN withdrawn_on END AS withdrawn_on,
    latest.*
FROM outreach_list AS listed
LEFT JOIN ids USING (student_id)
LEFT JOIN LATERAL (
    SELECT contacts.as_of AS contacted_on, outcome
    FROM outreach_contacts AS contacts
    WHERE contacts.student_id IN (listed.student_id, newest_id)
        AND contacts.as_of BETWEEN listed.as_of AND $as_of
        AND outcome <> 'contact again'
    ORDER BY outcome = 'do not contact' DESC, outcome = 'no answer', contacts.as_of DESC, outcome
    LIMIT 1
) AS latest ON true
WHERE listed.as_of = $issued_on
ORDER BY position;
