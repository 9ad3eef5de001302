-- Sums one source's events again, from the local day of $earliest on.
SET VARIABLE first_day = local_date($earliest);
SET VARIABLE first_second = epoch(timezone(getvariable('university_zone'), getvariable('first_day')::TIMESTAMP))::BIGINT;

-- Every time zone changes date on a quarter of an hour, and a lookup is far cheaper than the
-- calendar arithmetic for each event.
CREATE TEMP TABLE quarter_hours AS
SELECT
    quarter,
    local_date(quarter * 900) AS date,
    (SELECT count(*) FROM rebuilds WHERE source = $source AND rebuilt_at <= quarter * 900)::SMALLINT AS site
FROM (
    SELECT DISTINCT occurred_at // 900 AS quarter
    FROM history.events
    WHERE source = $source AND occurred_at >= getvariable('first_second') - 3600
)
WHERE date >= getvariable('first_day');

DELETE FROM lms_days WHERE source = $source AND date >= getvariable('first_day');

INSERT INTO lms_days
WITH voided AS (
    SELECT object_id FROM history.events
    WHERE source = $source AND event_name = 'voided' AND occurred_at >= getvariable('first_second') - 3600
),
judged AS (
    SELECT
        *,
        -- A small number is cheaper to group by than its reason.
        CASE
            WHEN event_name = 'voided' OR event_id IN (FROM voided) THEN 7
            WHEN lms_user_id IS NULL THEN 1
            WHEN lms_course_id IS NULL THEN 2
            WHEN impersonated THEN 3
            WHEN origin NOT IN ('web', 'ws') THEN 4
            -- An enrolment is passive for the student, but an act of whoever enrols them.
            WHEN event_name IN (SELECT unnest($passive_events::VARCHAR[])) AND staff_only IS NOT TRUE THEN 5
            WHEN clicks = 0 THEN 6
        END::TINYINT AS reason
    FROM history.events
    JOIN quarter_hours ON quarter = occurred_at // 900
    WHERE source = $source AND occurred_at >= getvariable('first_second') - 3600
)
SELECT
    $source,
    lms_course_id,
    lms_user_id,
    date,
    [
        'no user', 'outside any course', 'staff logged in as the user', 'not from the web or app',
        'passive event', 'no clicks', 'voided'
    ][reason],
    count(*),
    coalesce(bool_or(staff_only), false),
    sum(clicks),
    -- One bit per object is many times cheaper than count(DISTINCT).
    coalesce(bit_count(bit_or(1::UBIGINT << (object_id & 63)::UBIGINT)), 0),
    sum(if(kind = 'home', clicks, 0)),
    sum(if(kind = 'content', clicks, 0)),
    sum(if(kind = 'forum', clicks, 0)),
    sum(if(kind = 'quiz', clicks, 0)),
    sum(if(kind = 'assignment', clicks, 0)),
    min(occurred_at)
FROM judged
GROUP BY lms_course_id, lms_user_id, date, reason, site
ORDER BY date;

DROP TABLE quarter_hours;
