-- Fills daily_activity. The four weeks before day 0 are kept, because early starters do better.
CREATE OR REPLACE TEMP VIEW counted_days AS
SELECT course_id, student_id, lms_days.* EXCLUDE (source), source
FROM lms_days
JOIN members USING (source, lms_course_id, lms_user_id)
ANTI JOIN outranked USING (course_id, date, source)
WHERE exclusion IS NULL AND date BETWEEN start_date - 28 AND end_date;

DELETE FROM daily_activity WHERE date >= $since;

INSERT INTO daily_activity
SELECT
    course_id, student_id, date,
    sum(clicks), sum(objects),
    sum(home_clicks), sum(content_clicks), sum(forum_clicks), sum(quiz_clicks), sum(assignment_clicks)
FROM counted_days
WHERE date >= $since
GROUP BY course_id, student_id, date
ORDER BY date;
