-- One row per student in a running course, at the last date on which that course was scored.
-- A course is running if it had not ended or closed by the latest date run. The clock is never read.
-- Key: course_id, student_id.
CREATE VIEW published.latest_scores AS
WITH latest_run AS (
    SELECT greatest(
        (SELECT max(as_of) FROM student_scores),
        (
            SELECT max(as_of) FROM runs
            WHERE command IN ('run', 'backfill') AND status IN ('succeeded', 'held')
        )
    ) AS as_of
),

dates AS MATERIALIZED (
    SELECT DISTINCT ON (course_id) compared_dates.*, latest_run.as_of AS latest_run
    FROM compared_dates
    INNER JOIN courses USING (course_id)
    INNER JOIN latest_run ON coalesce(courses.end_date >= latest_run.as_of, true) AND courses.closed_on IS NULL
    ORDER BY course_id, compared_dates.as_of DESC
),

-- Without this bound DuckDB reads every score that was ever published.
recent AS NOT MATERIALIZED (
    SELECT * FROM student_scores WHERE as_of >= (SELECT min(coalesce(week_before, as_of)) FROM dates)
),

stale AS (
    SELECT run_id, course_id, min(message) AS message
    FROM data_quality
    WHERE check_name = 'stale_data' AND as_of = (SELECT as_of FROM latest_run)
    GROUP BY run_id, course_id
),

still_stale AS (
    SELECT DISTINCT ON (course_id) course_id, message FROM stale ORDER BY course_id, run_id DESC
)

SELECT
    scores.*,
    days_stale : CAST(dates.latest_run - scores.as_of AS INTEGER), -- Days from as_of to the latest date run. Above 0 while the course is held.
    stale_data : CASE WHEN scores.as_of < dates.latest_run THEN still_stale.message ELSE stale.message END, -- What the scores lack because a source is late, in a sentence. NULL if none is.
    compared_with : earlier.as_of, -- The date that changes are measured from: week_before in compared_dates. NULL if the student had no row then.
    p_alive_change : scores.p_alive - earlier.p_alive, -- The week's change in p_alive.
    p_withdraw_28d_change : scores.p_withdraw_28d - earlier.p_withdraw_28d, -- The week's change in p_withdraw_28d.
    p_fail_change : scores.p_fail - earlier.p_fail, -- The week's change in p_fail.
    risk_rank_change : scores.risk_rank - earlier.risk_rank -- The week's change in risk_rank. Below 0 means more at risk.
FROM dates
INNER JOIN recent AS scores
    ON scores.course_id = dates.course_id AND scores.as_of = dates.as_of
LEFT JOIN stale ON stale.course_id = dates.course_id AND stale.run_id = scores.run_id
LEFT JOIN still_stale ON still_stale.course_id = dates.course_id
LEFT JOIN recent AS earlier
    ON earlier.course_id = dates.course_id
    AND earlier.as_of = dates.week_before
    AND earlier.student_id = scores.student_id;
