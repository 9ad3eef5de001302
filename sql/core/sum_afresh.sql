-- Empties lms_days, and gives the time of each source's first event.
DELETE FROM lms_days;
SELECT source, min(occurred_at) AS earliest FROM history.events GROUP BY source
