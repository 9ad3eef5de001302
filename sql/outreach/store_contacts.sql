-- Replaces the stored contacts.
DELETE FROM published.outreach_contacts;
INSERT INTO published.outreach_contacts BY NAME SELECT DISTINCT as_of, student_id FROM contacts ORDER BY ALL;
