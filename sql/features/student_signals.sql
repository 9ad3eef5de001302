-- One row per row of `students` and signal other than lms that has seen a fifth of their class.
-- A session is a day on which the signal recorded a quarter as many as on its fullest day so far, and
-- at least two. A register lists the absent too, and a student's sessions are then those that list them.
-- A day on which nobody was seen is no session, nor is one for a student whose room was silent.
-- Takes: students.
WITH classes AS (
    SELECT course_id, as_of, count(*) AS class_size FROM students GROUP BY ALL
),
recorded AS (
    SELECT course_id, as_of, student_id, signal, date, events > 0 AS is_seen, duration - teaching_day AS age
    FROM students
    JOIN signal_days USING (course_id, student_id)
    JOIN course_days USING (course_id, date)
    WHERE date <= as_of
),
in_use AS (
    SELECT course_id, as_of, signal
    FROM recorded
    JOIN classes USING (course_id, as_of)
    GROUP BY course_id, as_of, signal, class_size
    HAVING 5 * count(DISTINCT student_id) >= class_size
),
seen AS (
    SELECT
        course_id, as_of, student_id, signal,
        count(*) AS days, count(*) FILTER (age < 14) AS days_14d, min(age) AS silent_days
    FROM recorded
    WHERE is_seen
    GROUP BY ALL
),
sessions AS (
    SELECT *, avg(lists_absent::INTEGER) OVER (PARTITION BY course_id, as_of, signal) >= 0.5 AS is_register
    FROM (
        SELECT course_id, as_of, signal, date, age, NOT bool_and(is_seen) AS lists_absent
        FROM recorded
        GROUP BY course_id, as_of, signal, date, age
        QUALIFY count(*) >= greatest(2, max(count(*)) OVER (PARTITION BY course_id, as_of, signal) / 4) AND bool_or(is_seen)
    )
    WHERE signal = 'attendance' OR (course_id, as_of, signal) IN (SELECT course_id, as_of, signal FROM recorded WHERE NOT is_seen)
),
unrecorded AS (
    SELECT course_id, student_id, signal, sessions.date
    FROM silent_rooms
    JOIN signal_days AS visit USING (course_id, room)
    JOIN sessions USING (course_id, signal)
    WHERE visit.date BETWEEN since - 27 AND since AND sessions.date BETWEEN first_day AND last_day
        AND weekday(sessions.date) = weekday(visit.date)
),
looking_back AS (
    SELECT
        course_id, as_of, student_id, signal, sessions.age,
        row_number() OVER latest_first AS sessions,
        count_if(is_seen IS NOT TRUE) OVER latest_first AS missed
    FROM students
    JOIN sessions USING (course_id, as_of)
    LEFT JOIN recorded USING (course_id, as_of, student_id, signal, date)
    WHERE (is_seen IS NOT NULL OR (NOT is_register AND date > enrolled_on))
        AND (is_seen OR (course_id, student_id, signal, date) NOT IN (FROM unrecorded))
    WINDOW latest_first AS (PARTITION BY course_id, as_of, student_id, signal ORDER BY date DESC)
),
own AS (
    SELECT
        course_id, as_of, student_id, signal,
        max(sessions) AS sessions, max(missed) AS missed, count_if(missed = sessions) AS missed_in_a_row,
        min(age) AS days_since_session
    FROM looking_back
    GROUP BY ALL
),
usual AS (
    SELECT course_id, as_of, signal, sessions AS missed_in_a_row, quantile_disc(missed, 0.5) AS class_missed
    FROM looking_back
    GROUP BY ALL
)
SELECT
    course_id,
    as_of,
    student_id,
    signal AS name,
    coalesce(days, 0)::INTEGER AS days,
    coalesce(days_14d, 0)::INTEGER AS days_14d,
    silent_days::INTEGER AS silent_days,
    sessions::INTEGER AS sessions,
    missed::INTEGER AS missed,
    missed_in_a_row::INTEGER AS missed_in_a_row,
    -- What the median classmate missed of as many of their own latest sessions.
    class_missed::INTEGER AS class_missed,
    days_since_session::INTEGER AS days_since_session
FROM students
JOIN in_use USING (course_id, as_of)
LEFT JOIN seen USING (course_id, as_of, student_id, signal)
LEFT JOIN own USING (course_id, as_of, student_id, signal)
LEFT JOIN usual USING (course_id, as_of, signal, missed_in_a_row)
