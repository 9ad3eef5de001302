-- One row per platform course and deadline that falls after the day on which its work was last read.
-- Takes: last_reads, $timezone.
SELECT DISTINCT source, lms_course_id, local_date(due_at, $timezone) AS due_on
FROM history.assessments
JOIN last_reads USING (source, lms_course_id)
WHERE due_on > local_date(read_at, $timezone)
ORDER BY ALL
