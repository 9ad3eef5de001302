-- One row per code that any source has for a course, scored or not.
SELECT course_id AS code FROM courses
UNION SELECT course_id FROM history.extracts
UNION SELECT code FROM history.lms_courses WHERE code IS NOT NULL
ORDER BY code
