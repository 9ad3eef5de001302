-- Adds a version of each title that has changed. A null one removes every version.
-- Takes: stated, $source, $as_of.
DELETE FROM history.titles
WHERE source = $source AND EXISTS (
    FROM stated
    WHERE stated.title IS NULL
        AND (stated.lms_course_id, stated.course_id, stated.assessment_id)
            IS NOT DISTINCT FROM (titles.lms_course_id, titles.course_id, titles.assessment_id)
);

INSERT INTO history.titles BY NAME
WITH stored AS (
    SELECT lms_course_id, course_id, assessment_id, arg_max(title, version) AS title
    FROM history.titles
    WHERE source = $source
    GROUP BY ALL
)
SELECT
    *,
    $source AS source,
    $as_of AS seen_on,
    (SELECT coalesce(max(read_after), 0) FROM history.reads WHERE source = $source) AS read_after,
    (SELECT coalesce(max(version), 0) + 1 FROM history.titles WHERE source = $source) AS version
FROM (FROM stated WHERE title IS NOT NULL EXCEPT FROM stored);
