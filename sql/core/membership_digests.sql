-- One row per course, with a digest of whose days count for it. While that stays the same, only
-- days with new events need summing again.
SELECT
    course_id,
    min(start_date) - 28 AS since,
    sum(hash(
        student_id, source, signal, lms_course_id, lms_user_id, priority,
        start_date, end_date, from_day, from_read, to_read
    ))::VARCHAR AS digest
FROM members
LEFT JOIN source_signals USING (source)
GROUP BY course_id
