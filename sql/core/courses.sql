-- Fills courses from `calendars` and `uncovered_days`.
-- Takes: uncovered_days, calendars, held.
DELETE FROM courses;
INSERT INTO courses
SELECT
    course_id, module, term, start_date, end_date,
    course_id IN (SELECT course_id FROM main_links),
    course_id NOT IN (SELECT course_id FROM uncovered_days WHERE is_purged)
        AND course_id NOT IN (SELECT course_id FROM held WHERE check_name = 'late_start')
        AND epoch(start_date) >= coalesce((SELECT max(events_before) FROM pruned_courses), 0),
    opened_on, closed_on
FROM calendars
ORDER BY course_id;
