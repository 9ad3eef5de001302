-- Adds the days from $first_day to $last_day to signal_days, for each of `members` from their `since`.
-- Takes: members, outranked, $first_day, $last_day.
INSERT INTO signal_days
WITH rooms AS (
    SELECT source, lms_course_id, lms_user_id, occurred_at AS first_at, min(object_id) AS room
    FROM history.events
    SEMI JOIN (FROM source_signals WHERE signal = 'attendance') USING (source)
    WHERE clicks > 0 AND object_id <> 0
        AND occurred_at BETWEEN epoch($first_day::DATE - 1)::BIGINT AND epoch($last_day::DATE + 2)::BIGINT
    GROUP BY ALL
)
SELECT course_id, student_id, signal, date, sum(clicks), min(room)
FROM lms_days
LEFT JOIN rooms USING (source, lms_course_id, lms_user_id, first_at)
JOIN source_signals USING (source)
JOIN members USING (source, lms_course_id, lms_user_id)
ANTI JOIN outranked USING (course_id, date, source)
WHERE coalesce(exclusion = 'no clicks', true) AND date BETWEEN $first_day AND $last_day
    AND date BETWEEN greatest(start_date, since, from_day) AND end_date AND first_at BETWEEN from_read AND to_read
GROUP BY ALL
ORDER BY date;
