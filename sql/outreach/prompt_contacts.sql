-- How many of some contacts came soon after the student was listed.
-- Takes: contacts, $days.
SELECT count(*) AS contacts
FROM contacts
SEMI JOIN under_each_id('published.outreach_list') AS listed
    ON listed.student_id = contacts.student_id AND contacts.as_of - listed.as_of BETWEEN 0 AND $days;
