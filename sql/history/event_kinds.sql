-- Stores the `kinds` of $source. It has no course in which every event is ignored.
-- Takes: kinds, $source.
DELETE FROM history.event_kinds WHERE source = $source;
INSERT INTO history.event_kinds SELECT $source, label, stated_kind FROM kinds;

CREATE TEMP TABLE logged AS
SELECT
    lms_course_id, min(read_after) AS read_after, max(read_after) AS last_read,
    bool_and(stated_kind IS NOT DISTINCT FROM 'ignore') AS is_ignored
FROM history.events
LEFT JOIN kinds USING (label)
WHERE source = $source AND lms_course_id IS NOT NULL
GROUP BY lms_course_id;

DELETE FROM history.lms_courses WHERE source = $source AND lms_course_id IN (SELECT lms_course_id FROM logged WHERE is_ignored);
INSERT INTO history.lms_courses BY NAME
SELECT $source AS source, lms_course_id, lms_course_id AS code, read_after, last_read
FROM logged
ANTI JOIN (FROM history.lms_courses WHERE source = $source) USING (lms_course_id)
WHERE NOT is_ignored;

DROP TABLE logged;
