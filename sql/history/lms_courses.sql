-- Adds a version of each course that has changed, and notes which others are still listed.
-- Takes: tonight.
CREATE TEMP TABLE listed AS
SELECT DISTINCT ON (source, lms_course_id) source, lms_course_id, code, starts_at, ends_at, read_after
FROM staged.lms_courses
JOIN tonight USING (source)
WHERE problem IS NULL
ORDER BY lms_courses.rowid DESC;

UPDATE history.lms_courses AS old
SET last_read = listed.read_after
FROM listed
JOIN (SELECT source, lms_course_id, max(read_after) AS newest FROM history.lms_courses GROUP BY ALL)
    USING (source, lms_course_id)
WHERE old.source = listed.source AND old.lms_course_id = listed.lms_course_id AND old.read_after = newest
    AND (old.code, old.starts_at, old.ends_at) IS NOT DISTINCT FROM (listed.code, listed.starts_at, listed.ends_at);

INSERT INTO history.lms_courses BY NAME
SELECT *, read_after AS last_read
FROM listed
ANTI JOIN (SELECT source, lms_course_id, last_read AS read_after FROM history.lms_courses)
    USING (source, lms_course_id, read_after);

DROP TABLE listed;
