-- Counts one source's users again, from the local day of $earliest on.
-- Cron, restores and events done to a user go on while people cannot get in, so they count nobody.
DELETE FROM source_days WHERE source = $source AND date >= local_date($earliest);

INSERT INTO source_days
SELECT source, date, count(DISTINCT lms_user_id) FILTER (exclusion IS NULL)
FROM lms_days
WHERE source = $source AND date >= local_date($earliest)
GROUP BY source, date;
