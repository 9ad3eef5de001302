-- One row per course and day on which a signal other than lms, or a room, was down, and the course relied on it.
-- Each outage is judged by the four weeks before it. `class_dates` has each course's last class.
-- Takes: calendars, class_dates, breaks, $sources.
WITH silences AS (
    SELECT course_id, source, signal, first_day, last_day, max(date) AS since
    FROM (SELECT DISTINCT course_id, source FROM course_links)
    JOIN source_signals USING (source)
    JOIN outages USING (source)
    JOIN source_days USING (source)
    WHERE kind = 'gap' AND users > 0 AND date < first_day
        -- A source that has left the settings matters only to a course that has none among $sources.
        AND (
            list_contains($sources::VARCHAR[], source)
            OR course_id NOT IN (SELECT course_id FROM course_links WHERE list_contains($sources::VARCHAR[], source))
        )
    GROUP BY ALL
),
students AS (
    SELECT
        silences.*,
        active.student_id,
        2 * count(*) FILTER (seen.events = active.clicks) >= count(*) AS would_seem_quiet
    FROM silences
    JOIN daily_activity AS active ON active.course_id = silences.course_id AND active.date BETWEEN since - 27 AND since
    SEMI JOIN enrolments
        ON enrolments.course_id = active.course_id AND enrolments.student_id = active.student_id AND known_from <= since
    LEFT JOIN signal_days AS seen
        ON seen.course_id = active.course_id AND seen.student_id = active.student_id AND seen.date = active.date
        AND seen.signal = silences.signal
    GROUP BY ALL
),
relied_on AS (
    SELECT * EXCLUDE (student_id, would_seem_quiet)
    FROM students
    GROUP BY ALL
    HAVING 20 * count_if(would_seem_quiet) >= count(*)
),
usual_days AS (
    SELECT course_id, source, first_day, date
    FROM relied_on
    JOIN source_days USING (source)
    WHERE date BETWEEN since - 27 AND since
    QUALIFY 4 * users >= max(users) OVER (PARTITION BY course_id, source, first_day)
),
silent_days AS (
    SELECT
        course_id, source, first_day, date,
        count_if(list_contains(weekdays, weekday(date))) OVER (PARTITION BY course_id, source, first_day ORDER BY date) AS missed
    FROM (
        SELECT
            *,
            unnest(generate_series(first_day::TIMESTAMP, least(last_day, horizon, last_class)::TIMESTAMP, INTERVAL 1 DAY))::DATE AS date
        FROM relied_on
        JOIN calendars USING (course_id)
        JOIN class_dates USING (course_id)
    ) AS days
    JOIN (SELECT course_id, source, first_day, list(weekday(date)) AS weekdays FROM usual_days GROUP BY ALL)
        USING (course_id, source, first_day)
    WHERE NOT EXISTS (FROM breaks WHERE breaks.course_id = days.course_id AND days.date BETWEEN breaks.first_day AND breaks.last_day)
        -- Another source of the same signal has taken over.
        AND NOT EXISTS (
            FROM signal_days AS seen
            WHERE seen.course_id = days.course_id AND seen.signal = days.signal AND events > 0
                AND seen.date BETWEEN days.first_day AND days.date
        )
)
-- One missed day may be a public holiday, so it takes a second, or three more days of silence.
SELECT DISTINCT course_id, date
FROM silent_days
QUALIFY missed >= 2 OR count_if(missed > 0) OVER (PARTITION BY course_id, source, first_day ORDER BY date) > 3
UNION
SELECT course_id, unnest(generate_series(outage_from::TIMESTAMP, least(outage_until, horizon)::TIMESTAMP, INTERVAL 1 DAY))::DATE
FROM silent_rooms
JOIN calendars USING (course_id)
WHERE is_relied_on AND outage_from IS NOT NULL
