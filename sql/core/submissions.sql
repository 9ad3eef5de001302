-- Fills submissions with each student's first hand-in of each piece of work.
DELETE FROM submissions;
INSERT INTO submissions
SELECT
    course_id, assessment_id, student_id,
    local_date(min(submitted_at)),
    coalesce(arg_min(carried_over, submitted_at), false)
FROM history.submissions
JOIN work_links USING (source, lms_course_id)
JOIN members USING (course_id, source, lms_course_id, lms_user_id)
GROUP BY course_id, assessment_id, student_id
ORDER BY course_id;
