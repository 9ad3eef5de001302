-- One row per student who must not be contacted as of $as_of, or who may have asked for that.
-- Takes: $as_of.
SELECT student_id
FROM under_each_id('published.outreach_contacts')
WHERE as_of <= $as_of AND outcome IN ('do not contact', 'contact again', 'unknown')
GROUP BY student_id
HAVING arg_max(outcome, (as_of, turn, outcome <> 'contact again')) <> 'contact again';
