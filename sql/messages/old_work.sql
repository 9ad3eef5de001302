-- One row per course with work in a download that was made before $as_of, and so may lack hand-ins.
-- Takes: downloads, $as_of, $timezone.
SELECT course_id, min(local_date(read_at, $timezone)) AS read_on
FROM course_links
JOIN downloads USING (source, lms_course_id)
SEMI JOIN history.assessments USING (source, lms_course_id)
WHERE NOT is_replaced
GROUP BY course_id
HAVING read_on < $as_of;
