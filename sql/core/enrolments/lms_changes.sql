-- One row per course, student and day on which an activity source enrolled or unenrolled them.
-- Takes: members, $timezone.
WITH logged AS (
    SELECT
        *,
        read_after >= from_read AND local_date(changed_at, $timezone) >= from_day AS is_own,
        greatest(local_date(changed_at, $timezone), from_day) AS date,
        2 * changed_at + enrolled::INTEGER AS turn
    FROM history.lms_enrolments
    JOIN members USING (source, lms_course_id, lms_user_id)
    WHERE read_after <= to_read AND NOT is_shared
),
-- Sources give only changes, so an enrolment from before a reset or a rebuild may still hold. It does
-- not if the next change ends it by day 0, or comes with the rebuilt site's first read.
in_period AS (
    FROM logged
    WINDOW account AS (PARTITION BY course_id, arrival, lms_user_id, from_read ORDER BY is_own, turn)
    QUALIFY is_own OR (
        enrolled AND lead(is_own, 1, true) OVER account
        AND lead(NOT enrolled AND (date <= start_date OR read_after = from_read), 1, false) OVER account IS FALSE
    )
),
account_days AS (
    SELECT
        course_id, student_id, has_registrar, end_date, arrival, lms_user_id, from_read, is_replaced, date,
        arg_max(enrolled, turn) AS enrolled, arg_max(suspended, turn) AS suspended
    FROM in_period
    GROUP BY ALL
),
steps AS (
    SELECT
        *,
        if(is_replaced, 0, enrolled::INTEGER - lag(enrolled::INTEGER, 1, 0) OVER account) AS step
    FROM account_days
    WINDOW account AS (PARTITION BY course_id, arrival, lms_user_id, from_read ORDER BY date)
),
-- Leaving one of a course's places, while still enrolled in another, is not leaving the course.
standing AS (
    FROM steps QUALIFY enrolled OR sum(step) OVER (PARTITION BY course_id, student_id ORDER BY date) = 0
)
SELECT course_id, student_id, has_registrar, date, bool_or(enrolled) AS enrolled, bool_or(suspended) AS suspended
FROM standing
-- Clearing a course out at its end is housekeeping, not withdrawal.
WHERE if(enrolled, date <= end_date, date < end_date)
GROUP BY ALL
