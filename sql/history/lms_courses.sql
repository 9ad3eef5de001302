-- A course that has since been deleted keeps its last row.
DELETE FROM history.lms_courses
WHERE (source, lms_course_id) IN (
    SELECT source, lms_course_id FROM staged.lms_courses WHERE problem IS NULL
);

INSERT INTO history.lms_courses
SELECT DISTINCT ON (source, lms_course_id) source, lms_course_id, code, starts_at, ends_at
FROM staged.lms_courses
WHERE problem IS NULL
ORDER BY rowid DESC;
