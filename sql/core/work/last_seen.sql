-- One row per piece of work, in the sources that give work as it stood when they were read.
-- Its hand-ins are known up to seen_until. A platform's time is that of its newest row, so it has all that day.
-- From dropped_on, the downloads that once had it no longer do.
-- Takes: last_reads, $timezone.
SELECT
    stated.source, stated.lms_course_id, stated.assessment_id, last_due_at,
    coalesce(
        own.read_at,
        epoch(timezone($timezone, (local_date(whole.read_at, $timezone) + 1)::TIMESTAMP))::BIGINT - 1
    ) AS seen_until,
    local_date(coalesce(own.read_at, whole.read_at), $timezone) AS read_on,
    local_date(own.dropped_at, $timezone) AS dropped_on
FROM (
    SELECT source, lms_course_id, assessment_id, max(due_at) AS last_due_at FROM history.assessments GROUP BY ALL
) AS stated
JOIN (FROM last_reads WHERE assessment_id IS NULL) AS whole USING (source, lms_course_id)
LEFT JOIN last_reads AS own
    ON own.source = stated.source AND own.lms_course_id = stated.lms_course_id AND own.assessment_id = stated.assessment_id
