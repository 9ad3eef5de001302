-- Replaces the stored contacts or, if some file could not be read, only adds to them.
DELETE FROM published.outreach_contacts WHERE $complete;
INSERT INTO published.outreach_contacts BY NAME
SELECT as_of, student_id FROM contacts
EXCEPT
SELECT as_of, student_id FROM published.outreach_contacts
ORDER BY ALL;
