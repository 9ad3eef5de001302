-- Fills course_days from the frames `calendars` and `breaks`, and courses with it.
-- A day is a gap when one of the course's sources was down and no other has an event that day.
CREATE OR REPLACE TEMP TABLE uncovered_days AS
WITH down AS (
    SELECT
        course_id,
        kind,
        unnest(generate_series(
            greatest(first_day, start_date)::TIMESTAMP, least(last_day, end_date)::TIMESTAMP, INTERVAL 1 DAY
        ))::DATE AS date
    FROM calendars
    JOIN course_links USING (course_id)
    JOIN outages USING (source)
    -- A log that begins in a course's first week is a slow start, not a purge.
    WHERE kind = 'gap' OR last_day >= start_date + 7
),
covered AS (
    SELECT course_id, date
    FROM course_links
    SEMI JOIN down USING (course_id)
    JOIN source_days USING (source)
)
SELECT course_id, date, bool_and(kind <> 'gap') AS is_purged, bool_or(kind <> 'late start') AS stops_clock
FROM down
ANTI JOIN covered USING (course_id, date)
GROUP BY course_id, date;

DELETE FROM courses;
INSERT INTO courses
SELECT
    course_id, module, term, start_date, end_date,
    course_id IN (SELECT course_id FROM course_links),
    course_id NOT IN (SELECT course_id FROM uncovered_days WHERE is_purged)
        AND epoch(start_date) >= coalesce((SELECT max(events_before) FROM pruned_courses), 0)
FROM calendars
ORDER BY course_id;

DELETE FROM course_days;
INSERT INTO course_days
WITH days AS (
    SELECT
        course_id,
        unnest(generate_series(start_date::TIMESTAMP, end_date::TIMESTAMP, INTERVAL 1 DAY))::DATE AS date
    FROM courses
),
flagged AS (
    SELECT
        course_id,
        date,
        EXISTS (
            FROM breaks WHERE breaks.course_id = days.course_id AND date BETWEEN first_day AND last_day
        ) AS is_break,
        coalesce(stops_clock, false) AS is_gap
    FROM days
    LEFT JOIN uncovered_days USING (course_id, date)
)
SELECT *, count_if(NOT is_break) OVER so_far, count_if(NOT is_break AND NOT is_gap) OVER so_far
FROM flagged
WINDOW so_far AS (PARTITION BY course_id ORDER BY date)
ORDER BY course_id, date;
