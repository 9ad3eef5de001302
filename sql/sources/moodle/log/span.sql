-- One row: the times that a source's log reaches. They stand in for the clock, so that a change
-- which bears no time of its own is dated alike whenever the same data are loaded.
-- Takes: $source, $today.
WITH kept AS (
    SELECT min(occurred_at) AS oldest, max(occurred_at) AS newest
    FROM history.events
    WHERE source = $source
),
added AS (
    SELECT min(occurred_at) AS oldest, max(occurred_at) AS newest, count(*) AS rows_added
    FROM staged.events
    WHERE source = $source AND problem IS NULL
        AND occurred_at BETWEEN epoch(DATE '2002-01-01') AND epoch($today::DATE + 2)
)
SELECT
    least(kept.oldest, added.oldest) AS oldest,
    kept.newest AS last_read,
    rows_added,
    greatest(kept.newest, added.newest) AS newest
FROM kept, added
