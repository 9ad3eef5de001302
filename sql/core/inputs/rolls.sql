-- One row per course, with a digest of all else that its enrolments are built from, but for activity.
-- Of the extracts only the first counts, since a later one that changes nothing stores no record.
-- Takes: listings, rolls, members.
WITH listed AS (
    SELECT
        listings.*, first_extract, first_made_on, stated,
        listings.course_id IN (SELECT listed_course FROM listings WHERE listed_course <> course_id) AS was_recoded
    FROM listings
    LEFT JOIN (
        SELECT course_id AS listed_course, min(extract_date) AS first_extract, min(made_on) AS first_made_on
        FROM history.extracts
        GROUP BY course_id
    ) USING (listed_course)
    LEFT JOIN (
        SELECT course_id AS listed_course, sum(hash(hash(*COLUMNS(*)))) AS stated FROM history.records GROUP BY course_id
    ) USING (listed_course)
),
logged AS (
    SELECT source, lms_course_id, sum(hash(hash(*COLUMNS(*)))) AS digest
    FROM history.lms_enrolments
    GROUP BY source, lms_course_id
)
SELECT course_id, hash(sum(digest)) AS inputs
FROM (
    SELECT course_id, hash(hash(*COLUMNS(*))) AS digest FROM listed
    UNION ALL
    SELECT course_id, hash(hash(*COLUMNS(*))) FROM rolls
    UNION ALL
    SELECT course_id, hash(hash(*COLUMNS(*))) FROM members
    UNION ALL
    SELECT course_id, digest FROM logged JOIN course_links USING (source, lms_course_id)
)
GROUP BY course_id
