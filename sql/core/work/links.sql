-- One row per link of `redone` whose deadlines, submissions and marks count: those of the course's best source.
-- Takes: redone.
SELECT course_links.*, start_date
FROM course_links
JOIN courses USING (course_id)
SEMI JOIN redone USING (course_id)
SEMI JOIN history.assessments USING (source, lms_course_id)
QUALIFY rank() OVER (PARTITION BY course_id ORDER BY priority, source) = 1
