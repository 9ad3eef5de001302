-- Brings the xAPI statements that release 0.2.0 stored in line with today's reading. Those in `reread`
-- are staged again if they still count. The files of the rest have gone.
-- Takes: reread, $source, $passive_verbs, $verdicts.
DELETE FROM history.events
WHERE source = $source AND (
    event_id IN (SELECT event_digest(key) FROM reread)
    OR list_contains($passive_verbs::VARCHAR[], event_name)
    OR (list_contains($verdicts::VARCHAR[], event_name) AND kind = 'home')
);

-- Each address of an Open edX course was a course of its own.
CREATE TEMP TABLE rekeyed AS
SELECT DISTINCT lms_course_id AS address, regexp_extract(try(url_decode(lms_course_id)), 'course-v1:[^/?#&]+') AS key
FROM history.lms_courses
WHERE source = $source AND key <> '';

UPDATE history.events SET lms_course_id = key FROM rekeyed WHERE source = $source AND lms_course_id = address;
UPDATE history.lms_courses SET lms_course_id = key FROM rekeyed WHERE source = $source AND lms_course_id = address;
DELETE FROM history.lms_courses
WHERE rowid IN (
    SELECT rowid
    FROM history.lms_courses
    WHERE source = $source AND lms_course_id IN (SELECT key FROM rekeyed)
    QUALIFY row_number() OVER (PARTITION BY lms_course_id ORDER BY read_after) > 1
);
DROP TABLE rekeyed;
