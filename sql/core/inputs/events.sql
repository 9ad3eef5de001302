-- One row per source and day, in UTC, with the number of its stored events, and the times at which its
-- ids had been given out anew by then.
-- Takes: reassignments.
SELECT
    source,
    DATE '1970-01-01' + day::INTEGER AS as_of,
    concat_ws('/', events, sum(reassigned_at)) AS inputs
FROM (SELECT source, occurred_at // 86400 AS day, count(*) AS events FROM history.events GROUP BY ALL)
LEFT JOIN (SELECT source AS whose, reassigned_at FROM reassignments) ON whose = source AND reassigned_at // 86400 <= day
GROUP BY source, day, events
