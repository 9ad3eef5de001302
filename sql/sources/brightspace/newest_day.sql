-- The day that the data sets have reached: that of the newest visit, or else yesterday.
-- Takes: $source, $today, $timezone.
SELECT coalesce(local_date(max(occurred_at), $timezone), $today::DATE - 1)
FROM (
    SELECT occurred_at FROM history.events WHERE source = $source
    UNION ALL SELECT occurred_at FROM staged.events WHERE source = $source AND problem IS NULL
)
WHERE occurred_at < epoch($today::DATE + 2)
