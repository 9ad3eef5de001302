-- One row per row of a Logs report that no download before it had.
-- The report has no ids. An event's id is a digest of what is the same in every language, and of
-- its place among identical rows, counted from the oldest. So identical rows in one download all
-- count, and an overlap adds only what is new.
-- Older Moodles and spreadsheets leave the seconds out. Such rows get negative ids, and are
-- matched with the other sort by their number in each minute.
-- An anonymous row is always given, since it is never stored.
-- Its courses lie from $first_course to $last_course, so other downloads' rows can be skipped unread.
-- Takes: report, $timezone, $stored_zone, $source, $reread, $first_course, $last_course.
WITH timed AS (
    SELECT
        *,
        epoch(timezone($timezone, clock))::BIGINT AS occurred_at,
        bool_or(second(clock) > 0 AND problem IS NULL) OVER () AS has_seconds,
        concat(lms_course_id, '|', lms_user_id, '|', epoch(clock)::BIGINT, '|', detail) AS likeness
    FROM report
),
identified AS (
    SELECT
        *,
        concat(likeness, '|', row_number() OVER (PARTITION BY likeness, problem ORDER BY row DESC)) AS identity,
        concat('0x', left(md5(identity), 15))::BIGINT * if(has_seconds, 1, -1) AS event_id,
        occurred_at // 60 AS minute
    FROM timed
),
-- The stored times move to a corrected zone only once this read has passed.
stored AS (
    SELECT * REPLACE (rezoned(occurred_at, $stored_zone, $timezone) AS occurred_at)
    FROM history.events
    WHERE source = $source AND (lms_course_id IS NULL OR lms_course_id BETWEEN $first_course AND $last_course) AND occurred_at BETWEEN
        (SELECT min(occurred_at) - 2 * 86400 FROM identified) AND (SELECT max(occurred_at) + 2 * 86400 FROM identified)
),
known AS (
    SELECT event_id, lms_course_id, lms_user_id, occurred_at // 60 AS minute
    FROM (
        SELECT event_id, lms_course_id, lms_user_id, occurred_at FROM stored
        UNION ALL
        SELECT event_id, lms_course_id, lms_user_id, occurred_at FROM staged.events
        WHERE source = $source AND problem IS NULL AND NOT anonymous
            AND (lms_course_id IS NULL OR lms_course_id BETWEEN $first_course AND $last_course)
    )
    WHERE occurred_at BETWEEN (SELECT min(minute) * 60 FROM identified) AND (SELECT max(minute) * 60 + 59 FROM identified)
),
other_sort AS (
    SELECT lms_course_id, lms_user_id, minute, count(*) AS rows
    FROM known
    WHERE (event_id > 0) <> (SELECT bool_or(has_seconds) FROM timed)
    GROUP BY ALL
),
unmatched AS (
    FROM identified WHERE problem IS NOT NULL OR anonymous OR event_id NOT IN (SELECT event_id FROM known)
)
SELECT
    file, row, problem, event_id, unmatched.lms_course_id, unmatched.lms_user_id, occurred_at,
    event_name, kind, object_id, origin, impersonated, staff_only, anonymous
FROM unmatched
LEFT JOIN other_sort
    ON other_sort.minute = unmatched.minute
    AND other_sort.lms_course_id IS NOT DISTINCT FROM unmatched.lms_course_id
    AND other_sort.lms_user_id IS NOT DISTINCT FROM unmatched.lms_user_id
QUALIFY problem IS NOT NULL OR anonymous OR coalesce(other_sort.rows, 0) < row_number() OVER (
    PARTITION BY unmatched.lms_course_id, unmatched.lms_user_id, unmatched.minute, problem, anonymous
    ORDER BY clock, row DESC
)
UNION ALL
-- A file that is read again also gives the stored rows that now mean something else.
SELECT
    file, row, problem, event_id, new.lms_course_id, new.lms_user_id, occurred_at,
    new.event_name, new.kind, new.object_id, new.origin, new.impersonated, new.staff_only, new.anonymous
FROM identified AS new
JOIN stored AS old USING (event_id, occurred_at)
WHERE $reread AND problem IS NULL AND NOT anonymous
    AND (old.event_name, old.kind, old.object_id, old.origin, old.impersonated, old.staff_only)
        IS DISTINCT FROM (new.event_name, new.kind, new.object_id, new.origin, new.impersonated, new.staff_only)
ORDER BY row DESC
