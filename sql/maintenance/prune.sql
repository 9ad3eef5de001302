-- Records the courses in `expired` as pruned, with the bounds of what goes with them.
-- Courses, links and extracts' dates name nobody and stay, so other courses match as they did.
INSERT INTO pruned_courses
SELECT
    course_id,
    end_date,
    -- A course's activity counts from 28 days before day 0. One more day covers any time zone.
    epoch((
        SELECT least($cutoff, min(start_date)) - 29 FROM courses ANTI JOIN expired USING (course_id)
    ))::BIGINT
FROM expired;

-- A place that was reset keeps the rows of the offerings that came after.
INSERT INTO pruned_lms_courses
SELECT source, lms_course_id, epoch(least($cutoff + 1, min(kept_from) - 1))::BIGINT
FROM (
    SELECT
        source, lms_course_id,
        if(course_id IN (SELECT course_id FROM expired), NULL, greatest(from_day, to_timestamp(from_read)::DATE)) AS kept_from
    FROM course_links
)
GROUP BY source, lms_course_id
HAVING count(kept_from) < count(*) AND coalesce(min(kept_from) > DATE '1970-01-01', true);

DELETE FROM lms_days WHERE epoch(date) < (SELECT max(events_before) FROM pruned_courses);

DELETE FROM lms_days AS old USING pruned_lms_courses AS pruned
WHERE old.source = pruned.source AND old.lms_course_id = pruned.lms_course_id
    AND epoch(date) < rows_before;

DELETE FROM published.student_summary
WHERE list_has_any(courses, (SELECT list(course_id) FROM expired));
