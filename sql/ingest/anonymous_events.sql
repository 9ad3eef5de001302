-- One row per staged event that must not be traced to its user, with its key.
SELECT source, event_id, occurred_at FROM staged.events WHERE anonymous AND problem IS NULL
