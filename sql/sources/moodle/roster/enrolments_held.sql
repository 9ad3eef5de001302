-- One row per enrolment that exists today, with when it began and any end.
-- Takes: suspensions, moodle_enrol, moodle_user_enrolments, $oldest, $last_read.
SELECT
    held.id,
    courseid AS course,
    userid AS account,
    coalesce(nullif(greatest(timecreated, timestart), 0), $oldest) AS began,
    least(
        -- An end that had passed by the last read, unseen, was set after the event.
        CASE WHEN timeend > 0
            THEN if(timeend <= $last_read, greatest(timeend, held.timemodified), timeend)
        END,
        CASE WHEN held.status != 0 THEN coalesce(held.timemodified, 0) END,
        CASE WHEN method.status != 0 THEN coalesce(method.timemodified, 0) END,
        suspended_at
    ) AS ended,
    greatest(timecreated, held.timemodified, 0) AS touched
FROM moodle_user_enrolments AS held
JOIN moodle_enrol AS method ON method.id = enrolid
LEFT JOIN suspensions ON suspensions.account = userid
