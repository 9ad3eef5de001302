-- Fills fact_digests for the courses in `redone`, none of which starts before $first_day.
-- A student's facts count from the day their enrolment was known, so that a late enrolment leaves
-- earlier dates' digests alone. known_until is left out: it is the future.
-- A column counts only if it is named here, so name each one that is scored from or published.
-- DuckDB only XORs a last argument into a hash, so each is hashed again before it is added.
-- Takes: redone, $first_day.
DELETE FROM fact_digests WHERE course_id IN (FROM redone);
INSERT INTO fact_digests
WITH students AS (
    SELECT course_id, student_id, min(known_from) AS first_known FROM enrolments SEMI JOIN redone USING (course_id) GROUP BY ALL
),
-- `is_felt` marks what can bear on a student's other courses before this one has begun.
-- How sure a source is of a fact is left out of `digest`: see history/restate.sql.
facts AS (
    SELECT
        course_id, student_id, date AS dated, true AS is_felt,
        hash(hash(
            course_id, student_id, date, clicks, objects,
            home_clicks, content_clicks, forum_clicks, quiz_clicks, assignment_clicks
        )) AS digest,
        digest AS daily_activity
    FROM daily_activity
    WHERE date >= $first_day::DATE - 28
    UNION ALL BY NAME
    SELECT
        course_id, student_id, known_from AS dated, gpa IS NOT NULL AS is_felt,
        -- A version that differs only in what is published, such as its grade, changes no score.
        if(scored = lag(scored) OVER (PARTITION BY course_id, student_id ORDER BY known_from), 0, hash(hash(scored, known_from))) AS digest,
        -- Whether a version is published depends on those before it.
        hash(sum(hash(hash(course_id, student_id, known_from, state, enrolled_on, withdrawn_on, passed, programme, faculty, grade, mark, course_credits, credits_earned, credits, gpa, prior_gpa)))
            OVER (PARTITION BY course_id, student_id ORDER BY known_from)) AS enrolment_history
    FROM (
        SELECT
            enrolments.*,
            hash(hash(
                course_id, student_id, coalesce(person_id, student_id), state, has_account, enrolled_on, withdrawn_on,
                is_suspended, unenrolled_on, passed, gpa, mark, previous_attempts, credits, education_level, prior_gpa
            )) AS scored
        FROM enrolments
        SEMI JOIN redone USING (course_id)
        LEFT JOIN people USING (student_id)
    )
    UNION ALL BY NAME
    SELECT
        course_id, student_id, known_from AS dated,
        hash(hash(course_id, assessment_id, student_id, known_from, kind, due_on, required IS FALSE, weight)) AS digest,
        hash(hash(digest, required)) AS deadlines
    FROM assessments
    UNION ALL BY NAME
    SELECT
        course_id, student_id, submitted_on AS dated,
        hash(hash(course_id, assessment_id, student_id, submitted_on, carried_over)) AS digest,
        digest AS student_work
    FROM submissions
    UNION ALL BY NAME
    SELECT
        course_id, student_id, known_from AS dated, true AS is_felt,
        hash(hash(course_id, assessment_id, student_id, known_from, score)) AS digest,
        hash(hash(digest, release_known)) AS student_work
    FROM marks
    UNION ALL BY NAME
    (
        SELECT course_id, student_id, date AS dated, hash(hash(course_id, student_id, signal, date, events, room)) AS digest FROM signal_days
        UNION ALL
        SELECT course_id, student_id, known_from, hash(hash(course_id, student_id, name, known_from, value)) FROM student_values
        UNION ALL
        SELECT course_id, NULL, start_date, hash(hash(course_id, module, term, start_date, end_date, on_lms, logs_complete)) FROM courses
        UNION ALL
        SELECT course_id, NULL, start_date, hash(hash(course_id, date, 'break')) FROM course_days JOIN courses USING (course_id) WHERE is_break
        UNION ALL
        SELECT course_id, NULL, date, hash(hash(course_id, date, 'gap')) FROM course_days WHERE is_gap
        UNION ALL
        SELECT course_id, NULL, since, hash(hash(course_id, check_name, since)) FROM holds
        UNION ALL
        SELECT course_id, NULL, closed_on, hash(hash(course_id, closed_on)) FROM courses WHERE closed_on IS NOT NULL
    )
),
summed AS (
    SELECT
        course_id, dated, greatest(dated, first_known) AS known_on, bool_or(is_felt) AS is_felt,
        sum(digest) AS digest, sum(daily_activity) AS daily_activity, sum(enrolment_history) AS enrolment_history,
        sum(deadlines) AS deadlines, sum(student_work) AS student_work
    FROM facts
    SEMI JOIN redone USING (course_id)
    LEFT JOIN students USING (course_id, student_id)
    GROUP BY course_id, dated, known_on
),
-- So next term's enrolments, however early they were known, change no date before that term.
felt AS (
    SELECT course_id, greatest(least(start_date, min(known_on) FILTER (is_felt)), opened_on) AS felt_from
    FROM summed
    LEFT JOIN courses USING (course_id)
    GROUP BY course_id, start_date, opened_on
)
SELECT
    course_id, dated, greatest(known_on, felt_from),
    sum(digest), sum(daily_activity), sum(enrolment_history), sum(deadlines), sum(student_work)
FROM summed
JOIN felt USING (course_id)
GROUP BY ALL
ORDER BY ALL;
