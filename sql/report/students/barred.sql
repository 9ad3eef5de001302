-- One row per student who must not be contacted. A request wins over a lifting of the same day.
-- Takes: ids, $as_of.
SELECT coalesce(newest_id, student_id) AS student_id
FROM outreach_contacts
LEFT JOIN ids USING (student_id)
WHERE as_of <= $as_of AND outcome IN ('do not contact', 'contact again')
GROUP BY ALL
HAVING arg_max(outcome, (as_of, outcome = 'do not contact')) = 'do not contact';
