-- Fills course_days for the courses in `redone`, from `calendars`, `breaks`, `uncovered_days` and `signal_gaps`.
-- Takes: redone, calendars, breaks, signal_gaps, uncovered_days.
DELETE FROM course_days WHERE course_id IN (FROM redone);
INSERT INTO course_days
WITH days AS (
    SELECT
        course_id,
        unnest(generate_series(start_date::TIMESTAMP, horizon::TIMESTAMP, INTERVAL 1 DAY))::DATE AS date
    FROM calendars
),
flagged AS (
    SELECT
        course_id,
        date,
        EXISTS (
            FROM breaks WHERE breaks.course_id = days.course_id AND date BETWEEN first_day AND last_day
        ) AS is_break,
        coalesce(stops_clock, false) OR (course_id, date) IN (FROM signal_gaps) AS is_gap
    FROM days
    LEFT JOIN uncovered_days USING (course_id, date)
)
SELECT *, count_if(NOT is_break) OVER so_far, count_if(NOT is_break AND NOT is_gap) OVER so_far
FROM flagged
WINDOW so_far AS (PARTITION BY course_id ORDER BY date)
ORDER BY course_id, date;
