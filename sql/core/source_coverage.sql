-- One row per source of activity: its days with events, the users on each, and the spans of its files.
-- A source that lists courses and has no event at all has NULLs.
-- Takes: $timezone.
WITH sources AS (
    SELECT source FROM source_days UNION SELECT source FROM history.lms_courses
),
days AS (
    SELECT source, list(date ORDER BY date) AS days, list(users ORDER BY date) AS users
    FROM source_days
    GROUP BY source
),
spans AS (
    SELECT source, list({first: local_date(first_at, $timezone), last: local_date(last_at, $timezone)}) AS downloads
    FROM history.downloads
    GROUP BY source
)
SELECT source, days, users, downloads
FROM sources
LEFT JOIN days USING (source)
LEFT JOIN spans USING (source)
ORDER BY source
