-- One row per student on a list, with the withdrawals and contacts known by the report's date.
SELECT
    listed.* EXCLUDE (withdrawn_on, withdrawal_known_on),
    coalesce(withdrawal_known_on <= $as_of, false) AS withdrawn,
    CASE WHEN withdrawn THEN withdrawn_on END AS withdrawn_on,
    latest.*
FROM outreach_list AS listed
LEFT JOIN LATERAL (
    SELECT contacts.as_of AS contacted_on, outcome
    FROM outreach_contacts AS contacts
    WHERE contacts.student_id = listed.student_id
        AND contacts.as_of BETWEEN listed.as_of AND $as_of
        AND outcome <> 'contact again'
    ORDER BY outcome = 'do not contact' DESC, outcome = 'no answer', contacts.as_of DESC, outcome
    LIMIT 1
) AS latest ON true
WHERE listed.as_of = $issued_on
ORDER BY position;
