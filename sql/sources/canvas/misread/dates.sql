-- One row per course whose dates release 0.2.0 took from its own row or its term's, where others hold.
-- Takes: canvas_lms_courses, canvas_calendars.
SELECT DISTINCT lms_course_id, stated_start, stated_end, courses.starts_at, courses.ends_at
FROM canvas_lms_courses AS courses
JOIN canvas_calendars ON id = coalesce(parent, lms_course_id)
WHERE (stated_start, stated_end) IS DISTINCT FROM (courses.starts_at, courses.ends_at)
