-- One row per time that a student handed in work in one of `work_links`, within its period.
-- Takes: members, work_links, $timezone.
SELECT course_id, arrival, assessment_id, student_id, submitted_at, carried_over
FROM history.submissions
JOIN members USING (source, lms_course_id, lms_user_id)
SEMI JOIN work_links USING (course_id, arrival)
WHERE read_after BETWEEN from_read AND to_read AND local_date(submitted_at, $timezone) BETWEEN from_day AND to_day
