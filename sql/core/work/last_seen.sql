-- One row per piece of work, in the sources that give work as it stood when they were read.
-- Its hand-ins are known up to seen_until. A platform's time is that of its newest row, so it has all that day.
-- Takes: last_reads, $timezone.
SELECT
    stated.source, stated.lms_course_id, stated.assessment_id, end_if_date(last_due_at, $timezone) AS last_due_at,
    coalesce(end_if_date(own.read_at, $timezone), end_of_day(whole.read_at, $timezone)) AS seen_until,
    local_date(coalesce(own.read_at, whole.read_at), $timezone) AS read_on
FROM (
    SELECT source, lms_course_id, assessment_id, max(due_at) AS last_due_at FROM history.assessments GROUP BY ALL
) AS stated
JOIN (FROM last_reads WHERE assessment_id IS NULL) AS whole USING (source, lms_course_id)
LEFT JOIN last_reads AS own
    ON own.source = stated.source AND own.lms_course_id = stated.lms_course_id AND own.assessment_id = stated.assessment_id
