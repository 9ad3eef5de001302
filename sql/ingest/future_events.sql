-- The day after tomorrow has begun in no time zone.
-- Takes: $today.
UPDATE staged.events
SET problem = 'the time is in the future'
WHERE problem IS NULL AND occurred_at >= epoch($today::DATE + 2)
