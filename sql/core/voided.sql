-- One row per event of $source that was voided since about $earliest. A voiding is never before its event.
-- Takes: $source, $earliest.
SELECT object_id FROM history.events WHERE source = $source AND event_name = 'voided' AND occurred_at >= $earliest - 2 * 86400
