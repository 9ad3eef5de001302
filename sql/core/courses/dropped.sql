-- One row per course that a registrar no longer lists. An extract speaks only for the courses in it,
-- so dropped_on is the first on which most of the running courses of its last file came without it.
-- Takes: calendars.
WITH last_listings AS (
    SELECT course_id, source, extract_date AS last_listed, file
    FROM history.extracts
    QUALIFY last_listed < max(extract_date) OVER (PARTITION BY source)
        AND row_number() OVER (PARTITION BY course_id ORDER BY extract_date DESC, source) = 1
),
companions AS (
    SELECT files.*, course_id, calendars.end_date
    FROM (SELECT DISTINCT source, last_listed, file FROM last_listings) AS files
    JOIN history.extracts
        ON extracts.source = files.source AND extract_date = last_listed
        AND extracts.file IS NOT DISTINCT FROM files.file
    JOIN calendars USING (course_id)
),
came_again AS (
    SELECT source, last_listed, companions.file, extract_date, count(*) AS courses
    FROM companions
    JOIN history.extracts USING (source, course_id)
    WHERE extract_date > last_listed AND extract_date <= companions.end_date
    GROUP BY ALL
),
whole_files AS (
    SELECT source, last_listed, file, min(extract_date) AS dropped_on
    FROM came_again
    WHERE 2 * courses >= (
        SELECT count(*) FROM companions
        WHERE (companions.source, companions.last_listed) = (came_again.source, came_again.last_listed)
            AND companions.file IS NOT DISTINCT FROM came_again.file AND end_date >= extract_date
    )
    GROUP BY ALL
)
SELECT last_listings.*, dropped_on
FROM last_listings
LEFT JOIN whole_files
    ON whole_files.source = last_listings.source AND whole_files.last_listed = last_listings.last_listed
    AND whole_files.file IS NOT DISTINCT FROM last_listings.file
ORDER BY course_id
