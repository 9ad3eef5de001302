-- Sums the events of $source in `quarter_hours`, which are those from $first_day to $last_day.
-- Takes: voided, quarter_hours, $source, $first_day, $last_day, $passive_events.
INSERT INTO lms_days
WITH judged AS (
    SELECT
        * REPLACE (coalesce(stated_kind, kind) AS kind),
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
    LEFT JOIN (SELECT label, stated_kind FROM history.event_kinds WHERE source = $source) USING (label)
    -- A day either side covers any time zone.
    WHERE source = $source AND stated_kind IS DISTINCT FROM 'ignore'
        AND occurred_at BETWEEN epoch($first_day::DATE - 1)::BIGINT AND epoch($last_day::DATE + 2)::BIGINT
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

-- Cron, restores and events done to a user go on while people cannot get in, so they count nobody.
INSERT INTO source_days
SELECT source, date, count(DISTINCT lms_user_id) FILTER (exclusion IS NULL)
FROM lms_days
WHERE source = $source AND date BETWEEN $first_day AND $last_day
GROUP BY source, date;
