SELECT source, min(occurred_at) AS earliest FROM history.events GROUP BY source
