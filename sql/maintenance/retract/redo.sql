-- Has the next run build the core tables again, and score the dates from $day on as it does held ones.
-- Takes: $day.
DELETE FROM state WHERE key = 'core';
UPDATE scored_dates SET held = true, course_digest = '' WHERE as_of >= $day;
