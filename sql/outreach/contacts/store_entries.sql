-- Adds what was recorded on the web, in the order of `entries`, and takes back what was undone there.
-- Takes: entries.
UPDATE contact_history SET is_retracted = true
WHERE NOT is_retracted AND entry IN (SELECT id FROM entries WHERE is_undone);

INSERT INTO contact_history BY NAME
SELECT
    'web' AS source, id AS entry, student_id, made_on AS contacted_on, what AS outcome, made_by AS contacted_by,
    follow_up_on, false AS is_retracted,
    (SELECT coalesce(max(turn), 0) + 1 FROM contact_history) + row_number() OVER (ORDER BY place) AS turn
FROM entries
ANTI JOIN contact_history ON entry = id
SEMI JOIN (SELECT student_id FROM enrolments UNION SELECT student_id FROM people) USING (student_id)
WHERE NOT is_undone;
