-- Replaces the stored contacts or, if some file could not be read, only adds to them.
-- A request not to be contacted, and its lifting, outlast their file. Without a date, the request counts from $as_of.
DELETE FROM published.outreach_contacts
WHERE $complete AND outcome NOT IN ('do not contact', 'contact again');

INSERT INTO published.outreach_contacts BY NAME
SELECT coalesce(as_of, $as_of) AS as_of, student_id, outcome
FROM contacts
WHERE as_of IS NOT NULL
    OR student_id NOT IN (SELECT student_id FROM published.outreach_contacts WHERE outcome = 'do not contact')
EXCEPT
SELECT as_of, student_id, outcome FROM published.outreach_contacts
ORDER BY ALL;
