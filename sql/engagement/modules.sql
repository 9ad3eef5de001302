-- One row per course.
SELECT course_id, module, end_date FROM courses
