-- One row per source. Only the last two days with events are searched for the newest.
WITH newest_days AS (
    SELECT source, epoch(max(date) - 1)::BIGINT AS since FROM source_days GROUP BY source
),
of_events AS (
    SELECT source, strftime(to_timestamp(max(occurred_at)), '%Y-%m-%dT%H:%M:%SZ') AS watermark
    FROM history.events
    JOIN newest_days USING (source)
    WHERE occurred_at >= since
    GROUP BY source
)
FROM of_events
UNION ALL
SELECT source, max(extract_date)::VARCHAR FROM history.extracts ANTI JOIN of_events USING (source) GROUP BY source
ORDER BY source
