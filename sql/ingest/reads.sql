-- One row per source that has staged rows: this run's row of history.reads.
-- `stored` has each source's newest event.
-- Takes: stored.
WITH last_reads AS (
    SELECT source, max(read_after) AS last_read, max(if(ids_reused, read_after, 0)) AS last_rebuild
    FROM history.reads
    GROUP BY source
),
later AS (
    SELECT source, max(occurred_at) AS newest_staged, min(event_id) AS first_id
    FROM staged.events
    LEFT JOIN stored USING (source)
    WHERE problem IS NULL AND coalesce(occurred_at > newest_stored, true)
    GROUP BY source
),
-- A rebuild makes every account again, so one edited time of creation is no sign of it. And a
-- rebuilt site goes on reusing its predecessor's ids for months, which is no new rebuild.
remade AS (
    SELECT source
    FROM (FROM history.lms_users QUALIFY read_after = max(read_after) OVER (PARTITION BY source, lms_user_id)) AS old
    JOIN staged.lms_users AS new USING (source, lms_user_id)
    LEFT JOIN last_reads USING (source)
    WHERE old.read_after >= coalesce(last_rebuild, 0)
    GROUP BY source
    HAVING avg(is_remade(old.created_at, new.created_at)::INTEGER) > 0.5
)
SELECT
    source,
    coalesce(greatest(newest_stored, last_read) + 1, 0) AS read_after,
    greatest(newest_stored, newest_staged) AS newest_event,
    -- Ids from 2^40 on are digests, which have no order.
    source IN (FROM remade) OR coalesce(last_id < 2 ** 40 AND first_id BETWEEN 0 AND last_id // 2, false) AS ids_reused
FROM (SELECT DISTINCT source FROM staged.all_rows)
LEFT JOIN stored USING (source)
LEFT JOIN last_reads USING (source)
LEFT JOIN later USING (source)
ORDER BY source
