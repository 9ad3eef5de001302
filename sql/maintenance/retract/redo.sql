-- Has the next run score the dates from $day on again, as it does held ones.
-- Takes: $day.
UPDATE ledger SET result = 'held', inputs = NULL WHERE result IN ('scores', 'held') AND day >= $day;
