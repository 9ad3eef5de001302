-- One row per source and outcome of its stored events. A source's rows add up to all that it stores.
SELECT source, outcome, sum(events)::BIGINT AS rows FROM event_counts GROUP BY ALL ORDER BY source, outcome
