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

INSERT INTO pruned_lms_courses
SELECT source, lms_course_id, epoch($cutoff + 1)::BIGINT
FROM course_links
GROUP BY source, lms_course_id
HAVING bool_and(course_id IN (SELECT course_id FROM expired));

DELETE FROM lms_days WHERE epoch(date) < (SELECT max(events_before) FROM pruned_courses);

DELETE FROM lms_days AS old USING pruned_lms_courses AS pruned
WHERE old.source = pruned.source AND old.lms_course_id = pruned.lms_course_id
    AND epoch(date) < rows_before;
