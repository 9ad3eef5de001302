-- Corrects the stored versions of courses that have the dates stated_start and stated_end.
-- Takes: dates, $source.
UPDATE history.lms_courses AS stored SET starts_at = dates.starts_at, ends_at = dates.ends_at
FROM dates
WHERE source = $source AND stored.lms_course_id = dates.lms_course_id
    AND (stored.starts_at, stored.ends_at) IS NOT DISTINCT FROM (stated_start, stated_end)
