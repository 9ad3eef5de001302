-- Fills silent_rooms. A card reader that has broken is no outage of its source, as the others go on.
-- Each silence is judged by the days before it, so later events never change the verdict on a day.
-- Takes: class_dates, breaks, $sources, $missed_users.
DELETE FROM silent_rooms;
INSERT INTO silent_rooms BY NAME
WITH seen AS MATERIALIZED (
    FROM signal_days WHERE signal = 'attendance' AND events > 0
),
visits AS MATERIALIZED (
    SELECT course_id, 0 AS room, student_id, date FROM seen
    UNION ALL
    SELECT course_id, room, student_id, date FROM seen WHERE room IS NOT NULL
),
room_days AS MATERIALIZED (
    SELECT
        course_id, room, date, count(*) AS people,
        lead(date - 1, 1, DATE '9999-12-31') OVER (PARTITION BY course_id, room ORDER BY date) AS quiet_until
    FROM visits
    GROUP BY course_id, room, date
),
-- A weekday is usual if the room was in use on it in the last two weeks, or in three of the last four.
usual AS (
    SELECT
        last.course_id, last.room, last.date AS since, last.quiet_until, weekday(earlier.date) AS weekday,
        min(earlier.people) AS people
    FROM room_days AS last
    JOIN room_days AS earlier
        ON earlier.course_id = last.course_id AND earlier.room = last.room AND earlier.date BETWEEN last.date - 27 AND last.date
    WHERE last.quiet_until > last.date
    GROUP BY ALL
    HAVING count(*) >= 3 OR count_if(earlier.date > last.date - 14) = 2
),
-- Only a day on which the reader's fellows were at work shows anything.
missed AS MATERIALIZED (
    SELECT usual.* EXCLUDE (weekday), date
    FROM usual
    JOIN courses USING (course_id)
    JOIN class_dates USING (course_id)
    JOIN (SELECT DISTINCT date FROM seen) AS days
        ON weekday(date) = weekday AND date > since AND date <= least(quiet_until, end_date, last_class)
    WHERE NOT EXISTS (FROM breaks WHERE breaks.course_id = usual.course_id AND days.date BETWEEN breaks.first_day AND breaks.last_day)
),
silences AS (
    SELECT course_id, room, since, quiet_until, min(date) AS first_day FROM missed GROUP BY ALL
),
regulars AS MATERIALIZED (
    SELECT DISTINCT course_id, room, since, quiet_until, student_id
    FROM silences
    JOIN visits USING (course_id, room)
    WHERE date BETWEEN since - 13 AND since
),
-- The days on which a quarter of them were recorded in another room.
met AS (
    SELECT course_id, regulars.room, since, date
    FROM (SELECT *, count(*) OVER (PARTITION BY course_id, room, since) AS everyone FROM regulars) AS regulars
    JOIN seen USING (course_id, student_id)
    WHERE date > since AND date <= quiet_until
    GROUP BY course_id, regulars.room, since, date, everyone
    HAVING 4 * count(*) >= everyone
),
moves AS (
    SELECT course_id, room, since, min(date) FILTER (people IS NOT NULL) AS moved_on, min(date) AS met_on
    FROM met
    LEFT JOIN missed USING (course_id, room, since, date)
    GROUP BY ALL
),
-- One missed day may be a cancelled class.
long_silences AS (
    SELECT course_id, room, since, min(date) AS outage_from
    FROM (
        FROM missed
        WINDOW so_far AS (PARTITION BY course_id, room, since ORDER BY date)
        QUALIFY count(*) OVER so_far >= 2 AND sum(people) OVER so_far >= $missed_users
    )
    GROUP BY ALL
),
-- As in signal_gaps.sql.
reliance AS (
    SELECT course_id, room, since, 20 * count_if(would_seem_quiet) >= count(*) AS is_relied_on
    FROM (
        SELECT
            course_id, long_silences.room, since, student_id,
            2 * count(*) FILTER (seen.events = active.clicks) >= count(*)
                AND (course_id, long_silences.room, since, student_id) IN (SELECT course_id, room, since, student_id FROM regulars)
                AS would_seem_quiet
        FROM long_silences
        JOIN daily_activity AS active USING (course_id)
        LEFT JOIN seen USING (course_id, student_id, date)
        WHERE date BETWEEN since - 27 AND since AND EXISTS (
            FROM enrolments
            WHERE enrolments.course_id = active.course_id AND enrolments.student_id = active.student_id AND known_from <= since
        )
        GROUP BY course_id, long_silences.room, since, student_id
    )
    GROUP BY ALL
),
sources AS (
    SELECT course_id, min(source) AS source
    FROM course_links
    JOIN source_signals USING (source)
    WHERE signal = 'attendance' AND list_contains($sources::VARCHAR[], source)
    GROUP BY course_id
)
SELECT
    course_id, room, source, since, first_day,
    least(quiet_until, moved_on - 1) AS last_day,
    if(met_on <= outage_from, NULL, outage_from) AS outage_from,
    least(quiet_until, met_on - 1, last_class) AS outage_until,
    coalesce(is_relied_on, false) AS is_relied_on
FROM silences
JOIN sources USING (course_id)
JOIN class_dates USING (course_id)
LEFT JOIN moves USING (course_id, room, since)
LEFT JOIN long_silences USING (course_id, room, since)
LEFT JOIN reliance USING (course_id, room, since)
WHERE first_day <= last_day;
