-- One row per course.
SELECT course_id, module FROM courses
