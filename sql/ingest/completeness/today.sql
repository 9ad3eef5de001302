-- The day that the sources have reached, which is after $as_of when a past date is run.
-- Takes: $as_of.
SELECT greatest($as_of::DATE, max(date)) FROM source_days
