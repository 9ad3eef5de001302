-- One row per course, with the days of its breaks.
SELECT course_id, break_days FROM courses;
