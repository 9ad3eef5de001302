-- Replaces the stored contacts or, if some file could not be read, only adds to them.
-- A request not to be contacted, and its lifting, outlast their file.
-- A request with no date counts once, when first read, from its list's date or else $as_of. If the
-- student has asked before, it is no earlier than the last lifting, or that would cancel it.
-- Takes: contacts, $as_of, $complete.
DELETE FROM published.outreach_contacts
WHERE $complete AND outcome NOT IN ('do not contact', 'contact again');

CREATE OR REPLACE TEMP TABLE requests AS
SELECT
    student_id,
    coalesce(as_of, $as_of) AS as_of,
    coalesce(as_of::VARCHAR, sha256(file)) AS place,
    row_number() OVER (PARTITION BY student_id, place) AS number
FROM contacts
WHERE is_undated_request;

INSERT INTO published.outreach_contacts BY NAME
WITH stored AS (
    FROM under_each_id('published.outreach_contacts')
),
lifted AS (
    SELECT student_id, max(as_of) AS lifted_on
    FROM (FROM stored UNION ALL BY NAME (FROM contacts WHERE as_of <= $as_of))
    SEMI JOIN (FROM stored WHERE outcome = 'do not contact') USING (student_id)
    WHERE outcome = 'contact again'
    GROUP BY student_id
)
SELECT as_of, student_id, outcome FROM contacts WHERE NOT is_undated_request
UNION
SELECT greatest(as_of, lifted_on), student_id, 'do not contact'
FROM requests
ANTI JOIN under_each_id('undated_requests') USING (student_id, place, number)
LEFT JOIN lifted USING (student_id)
EXCEPT
SELECT as_of, student_id, outcome FROM published.outreach_contacts
ORDER BY ALL;

DELETE FROM undated_requests WHERE $complete;
INSERT INTO undated_requests SELECT student_id, place, number FROM requests EXCEPT FROM undated_requests;
DROP TABLE requests;
