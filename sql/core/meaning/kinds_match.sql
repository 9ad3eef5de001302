-- One row: whether $source had any event by $as_of, and any of a kind that its settings name.
-- Takes: $source, $as_of, $timezone.
WITH events AS NOT MATERIALIZED (
    SELECT source, label
    FROM history.events
    WHERE source = $source AND occurred_at < epoch(timezone($timezone, ($as_of::DATE + 1)::TIMESTAMP))
)
SELECT
    EXISTS (FROM events WHERE label IS NOT NULL) AS has_events,
    EXISTS (FROM events SEMI JOIN history.event_kinds USING (source, label)) AS matches
