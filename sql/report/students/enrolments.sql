-- One row per enrolment, past or present, of each student with a course in the last $days.
-- Only a student who is still enrolled in a running course has scores: its last ones up to the date.
-- A chance whose level is only a default is NULL, so that no page can show it or add it up.
-- The tables of students have a row for each enrolment that is_current.
-- Takes: weekly_dates, ids, on_a_list, $days, $unassigned, $as_of.
WITH calendar AS (
    SELECT
        course_id,
        title,
        start_date,
        coalesce(courses.end_date, least(closed_on, $as_of)) AS end_date,
        if(closed_on <= $as_of, closed_on, NULL) AS closed,
        coalesce(courses.end_date >= $as_of, true) AND closed IS NULL AS is_running,
        if(is_running, scored_on, NULL) AS last_scored,
        week_before,
        -- The days that a held course is waiting for must not be drawn as silence.
        least($as_of, courses.end_date, closed, last_scored) AS seen_until
    FROM courses
    LEFT JOIN (FROM weekly_dates WHERE as_of = scored_on) USING (course_id)
    WHERE start_date <= $as_of
),

recent AS (
    SELECT
        as_of, course_id, coalesce(newest_id, student_id) AS student_id, as_of = last_scored AS is_latest,
        status, frequency, days_since_active, last_active_date, work_missed, p_alive, p_alive_low, p_alive_high,
        p_withdraw_28d, level_assumed, ranks_only, next_due_on, risk_score, risk_rank, reasons,
        if(ranks_only, NULL, p_fail) AS p_fail,
        if(ranks_only, NULL, p_miss_next) AS p_miss_next,
        count(risk_rank) OVER (PARTITION BY course_id, as_of) AS class_size
    FROM student_scores
    INNER JOIN (
        SELECT course_id, last_scored, unnest([last_scored, week_before]) AS as_of FROM calendar WHERE is_running
    ) USING (course_id, as_of)
    LEFT JOIN ids USING (student_id)
),

-- DISTINCT ON takes several times as long, as it keeps a sort key for every column.
history AS (
    SELECT enrolment_history.* REPLACE (coalesce(newest_id, student_id) AS student_id)
    FROM enrolment_history
    LEFT JOIN ids USING (student_id)
    WHERE enrolment_history.rowid IN (
        SELECT arg_min(versions.rowid, ($as_of - as_of, student_id))
        FROM enrolment_history AS versions
        LEFT JOIN ids USING (student_id)
        WHERE as_of <= $as_of AND enrolled_on <= $as_of
        GROUP BY course_id, coalesce(newest_id, student_id)
    )
),

caseloads AS (
    SELECT
        course_id,
        coalesce(newest_id, student_id) AS student_id,
        arg_max_null(caseload, (as_of, caseload IS NOT NULL)) AS caseload
    FROM outreach_caseloads
    LEFT JOIN ids USING (student_id)
    WHERE as_of <= $as_of
    GROUP BY ALL
),

enrolments AS (
    SELECT
        course_id,
        student_id,
        calendar.* EXCLUDE (course_id, week_before),
        coalesce(state, 'enrolled') AS known_state,
        history.* EXCLUDE (as_of, course_id, student_id, state),
        -- A list made before the first run with this caseload file still says whose the student is.
        coalesce(
            if(caseloads.student_id IS NULL, on_a_list.adviser, caseloads.caseload),
            -- A site with no caseloads has only the front page.
            (SELECT $unassigned FROM caseloads WHERE caseload IS NOT NULL LIMIT 1)
        ) AS caseload,
        is_running OR on_a_list.student_id IS NOT NULL AS is_in_use
    FROM history
    FULL JOIN (SELECT course_id, student_id FROM recent WHERE is_latest) USING (course_id, student_id)
    FULL JOIN on_a_list USING (course_id, student_id)
    INNER JOIN calendar USING (course_id)
    LEFT JOIN caseloads USING (course_id, student_id)
),

students AS (
    SELECT student_id, arg_min(course_id, (NOT is_running, $as_of - end_date, course_id)) AS last_course
    FROM enrolments
    GROUP BY student_id
    HAVING max(end_date) >= $as_of - $days
)

SELECT
    enrolments.* EXCLUDE (known_state, last_scored, is_in_use),
    is_in_use OR enrolments.course_id = last_course AS is_current,
    known_state AS state,
    scores.as_of AS scored_on,
    scores.* EXCLUDE (as_of, course_id, student_id, is_latest),
    earlier.p_fail AS p_fail_before
FROM enrolments
INNER JOIN students ON students.student_id = enrolments.student_id
LEFT JOIN recent AS scores
    ON scores.course_id = enrolments.course_id AND scores.student_id = enrolments.student_id
    AND scores.is_latest = (known_state = 'enrolled') AND scores.is_latest
LEFT JOIN (FROM recent WHERE NOT is_latest) AS earlier
    ON earlier.course_id = enrolments.course_id AND earlier.student_id = enrolments.student_id;
