-- $source states wall-clock times, which were turned into instants with the zone $old.
-- Takes: $source, $old, $new.
UPDATE history.events SET occurred_at = rezoned(occurred_at, $old, $new) WHERE source = $source;
UPDATE history.downloads SET first_at = rezoned(first_at, $old, $new), last_at = rezoned(last_at, $old, $new) WHERE source = $source;
