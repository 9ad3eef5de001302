-- Fills daily_activity from $since on. The four weeks before day 0 are kept, as early starters do better.
DELETE FROM daily_activity WHERE date >= $since;

INSERT INTO daily_activity
SELECT
    course_id, student_id, date,
    sum(clicks), sum(objects),
    sum(home_clicks), sum(content_clicks), sum(forum_clicks), sum(quiz_clicks), sum(assignment_clicks)
FROM lms_days
JOIN members USING (source, lms_course_id, lms_user_id)
ANTI JOIN outranked USING (course_id, date, source)
WHERE exclusion IS NULL AND date >= $since AND date BETWEEN greatest(start_date - 28, from_day) AND end_date
    AND first_at BETWEEN from_read AND to_read
GROUP BY course_id, student_id, date
ORDER BY date;
