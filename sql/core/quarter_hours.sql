-- Clears what was summed of $source from the local day of $earliest on, and gives one row per quarter
-- of an hour since then in which it has events.
-- Every time zone changes date on a quarter of an hour, and a lookup is far cheaper than the
-- calendar arithmetic for each event.
-- Takes: reassignments, $source, $earliest, $timezone.
SET VARIABLE first_day = local_date($earliest, $timezone);
SET VARIABLE first_second = epoch(timezone($timezone, getvariable('first_day')::TIMESTAMP))::BIGINT;

DELETE FROM lms_days WHERE source = $source AND date >= getvariable('first_day');
DELETE FROM source_days WHERE source = $source AND date >= getvariable('first_day');

SELECT
    quarter,
    events,
    local_date(quarter * 900, $timezone) AS date,
    (SELECT count(*) FROM reassignments WHERE source = $source AND reassigned_at <= quarter * 900)::SMALLINT AS site
FROM (
    SELECT occurred_at // 900 AS quarter, count(*) AS events
    FROM history.events
    WHERE source = $source AND occurred_at >= getvariable('first_second') - 3600
    GROUP BY quarter
)
WHERE date >= getvariable('first_day')
