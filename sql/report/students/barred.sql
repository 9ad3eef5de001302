-- One row per student who has asked not to be contacted, or has an outcome that was not understood.
-- Takes: ids, $as_of.
SELECT
    coalesce(newest_id, student_id) AS student_id,
    arg_max(outcome, (as_of, turn, outcome = 'do not contact')) FILTER (outcome <> 'unknown')
        IS NOT DISTINCT FROM 'do not contact' AS barred,
    arg_max(outcome, (as_of, turn, outcome = 'unknown')) FILTER (outcome <> 'do not contact')
        IS NOT DISTINCT FROM 'unknown' AS unclear
FROM outreach_contacts
LEFT JOIN ids USING (student_id)
WHERE as_of <= $as_of AND outcome IN ('do not contact', 'contact again', 'unknown')
GROUP BY ALL;
