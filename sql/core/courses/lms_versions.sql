-- One row per version of a course in an activity source, with local dates, oldest first.
-- Takes: $timezone.
SELECT
    source,
    lms_course_id,
    coalesce(nullif(trim(code), ''), lms_course_id) AS code,
    local_date(starts_at, $timezone) AS start_date,
    local_date(ends_at, $timezone) AS end_date,
    read_after,
    last_read,
    if(read_after = 0, DATE '0001-01-01', local_date(read_after, $timezone)) AS unchanged_on,
    if(read_after = 0, DATE '0001-01-01', local_date(greatest(newest_event, read_after), $timezone)) AS seen_on
FROM history.lms_courses
LEFT JOIN history.reads USING (source, read_after)
ORDER BY source, length(lms_course_id), lms_course_id, read_after
