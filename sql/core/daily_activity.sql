-- Adds the days from $first_day to $last_day to daily_activity, for each of `members` from their `since`.
-- The four weeks before day 0 are kept, as early starters do better.
-- Takes: members, outranked, $first_day, $last_day.
INSERT INTO daily_activity
SELECT
    course_id, student_id, date,
    sum(clicks), sum(objects),
    sum(home_clicks), sum(content_clicks), sum(forum_clicks), sum(quiz_clicks), sum(assignment_clicks)
FROM lms_days
JOIN members USING (source, lms_course_id, lms_user_id)
ANTI JOIN outranked USING (course_id, date, source)
WHERE exclusion IS NULL AND date BETWEEN $first_day AND $last_day AND date BETWEEN greatest(since, from_day) AND end_date
    AND first_at BETWEEN from_read AND to_read
GROUP BY course_id, student_id, date
ORDER BY date;
