-- One row per student and reason for which they get no message on $as_of: they have turned messages off, had one within
-- $rest_days, or been reached within as many. Where no contacts are kept, being listed is being reached.
-- The held-out rest as if they had had theirs, in either trial.
-- A real night counts no replayed one, and a site that $sends none from before it did.
-- Takes: $sends, $as_of, $until, $rest_days, $replayed, $keeps_contacts.
SELECT student_id, 'stopped' AS why
FROM under_each_id('published.message_choices')
WHERE as_of <= $until
GROUP BY student_id
HAVING NOT arg_max(is_on, made_at)
UNION
SELECT student_id, 'just written to' AS why
FROM under_each_id('published.messages')
WHERE as_of > $as_of - $rest_days::INTEGER AND as_of < $as_of AND ($replayed OR NOT replayed)
    AND state NOT IN ('held', 'expired') AND (channel IS NOT NULL OR state IN ('sent', 'uncertain') OR NOT $sends)
UNION
SELECT student_id, 'just reached' AS why
FROM under_each_id('published.outreach_contacts')
WHERE as_of > $as_of - $rest_days::INTEGER AND as_of <= $until AND outcome IN ('reached', 'referred')
UNION
SELECT student_id, 'just reached' AS why
FROM under_each_id('published.outreach_list')
WHERE NOT $keeps_contacts AND ($replayed OR NOT replayed)
    AND as_of > $as_of - $rest_days::INTEGER AND as_of < $as_of
UNION
SELECT student_id, 'just reached' AS why
FROM under_each_id('trial_entries')
WHERE NOT $keeps_contacts AND as_of > $as_of - $rest_days::INTEGER AND as_of < $as_of
ORDER BY why DESC;
