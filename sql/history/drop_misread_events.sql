-- Deletes the stored events of $source that a mended reader has staged again with another meaning,
-- so that the new reading is stored in their place.
-- Takes: $source.
DELETE FROM history.events AS old
USING staged.events AS new
WHERE old.source = $source AND new.source = $source AND new.problem IS NULL
    AND old.event_id = new.event_id AND old.occurred_at = new.occurred_at
    AND (old.event_name, old.kind, old.object_id, old.origin, old.impersonated, old.staff_only)
        IS DISTINCT FROM (new.event_name, new.kind, new.object_id, new.origin, new.impersonated, new.staff_only)
