-- One row per source with unknown outcomes that keep students off the list, and are in no file.
-- Takes: barred, $as_of.
SELECT source, min(as_of) AS first_day, count(*) AS contacts
FROM published.outreach_contacts
SEMI JOIN (SELECT student_id, contacted_on AS as_of FROM contact_history WHERE outcome IS NULL AND content IS NULL)
    USING (student_id, as_of)
SEMI JOIN barred USING (student_id)
WHERE outcome = 'unknown' AND as_of <= $as_of
GROUP BY source
ORDER BY source;
