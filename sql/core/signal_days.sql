-- Adds the days from $first_day to $last_day to signal_days, for each of `members` from their `since`.
-- Takes: members, outranked, $first_day, $last_day.
INSERT INTO signal_days
SELECT course_id, student_id, signal, date, sum(clicks)
FROM lms_days
JOIN source_signals USING (source)
JOIN members USING (source, lms_course_id, lms_user_id)
ANTI JOIN outranked USING (course_id, date, source)
WHERE coalesce(exclusion = 'no clicks', true) AND date BETWEEN $first_day AND $last_day
    AND date BETWEEN greatest(start_date, since, from_day) AND end_date AND first_at BETWEEN from_read AND to_read
GROUP BY ALL
ORDER BY date;
