-- The list in force on the date: this week's, or else last week's. An issued one wins over a replay.
-- Takes: $as_of.
FROM outreach_weeks
WHERE as_of <= $as_of AND week_of > $as_of - 13
ORDER BY week_of DESC, replayed, as_of DESC
LIMIT 1;
