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
personal AS (
    SELECT course_id, student_id, date AS dated, 1 AS published_in, true AS is_felt, hash(hash(
        course_id, student_id, date, clicks, objects,
        home_clicks, content_clicks, forum_clicks, quiz_clicks, assignment_clicks
    )) AS digest
    FROM daily_activity
    WHERE date >= $first_day::DATE - 28
    UNION ALL
    SELECT course_id, student_id, known_from, NULL, gpa IS NOT NULL, hash(hash(
        course_id, student_id, coalesce(person_id, student_id), known_from, state, has_account, enrolled_on, withdrawn_on,
        is_suspended, passed, gpa, mark, previous_attempts, credits, education_level, prior_gpa
    ))
    FROM enrolments
    LEFT JOIN people USING (student_id)
    UNION ALL
    -- Whether a version is published depends on those before it.
    SELECT course_id, student_id, known_from, 2, false, hash(sum(hash(hash(
        course_id, student_id, known_from, state, enrolled_on, withdrawn_on, passed, programme, faculty
    ))) OVER (PARTITION BY course_id, student_id ORDER BY known_from))
    FROM enrolments
    SEMI JOIN redone USING (course_id)
    UNION ALL
    SELECT course_id, student_id, known_from, 3, false,
        hash(hash(course_id, assessment_id, student_id, known_from, kind, due_on, required, weight))
    FROM assessments
    UNION ALL
    SELECT course_id, student_id, submitted_on, 4, false, hash(hash(course_id, assessment_id, student_id, submitted_on, carried_over))
    FROM submissions
    UNION ALL
    SELECT course_id, student_id, known_from, 4, true, hash(hash(course_id, assessment_id, student_id, known_from, score, release_known))
    FROM marks
    UNION ALL
    SELECT course_id, student_id, date, NULL, false, hash(hash(course_id, student_id, signal, date, events)) FROM signal_days
    UNION ALL
    SELECT course_id, student_id, known_from, NULL, false, hash(hash(course_id, student_id, name, known_from, value)) FROM student_values
),
of_course AS (
    SELECT course_id, start_date AS dated, hash(hash(course_id, module, term, start_date, end_date, on_lms, logs_complete)) AS digest
    FROM courses
    UNION ALL
    SELECT course_id, start_date, hash(hash(course_id, date, 'break')) FROM course_days JOIN courses USING (course_id) WHERE is_break
    UNION ALL
    SELECT course_id, date, hash(hash(course_id, date, 'gap')) FROM course_days WHERE is_gap
    UNION ALL
    SELECT course_id, since, hash(hash(course_id, check_name, since)) FROM holds
    UNION ALL
    SELECT course_id, closed_on, hash(hash(course_id, closed_on)) FROM courses WHERE closed_on IS NOT NULL
),
summed AS (
    SELECT course_id, dated, greatest(dated, first_known) AS known_on, published_in, is_felt, sum(digest) AS digest
    FROM personal
    SEMI JOIN redone USING (course_id)
    LEFT JOIN students USING (course_id, student_id)
    GROUP BY ALL
    UNION ALL
    SELECT course_id, dated, dated, NULL, false, digest FROM of_course SEMI JOIN redone USING (course_id)
),
-- So next term's enrolments, however early they were known, change no date before that term.
felt AS (
    SELECT course_id, greatest(least(start_date, min(known_on) FILTER (is_felt)), opened_on) AS felt_from
    FROM summed
    LEFT JOIN courses USING (course_id)
    GROUP BY course_id, start_date, opened_on
)
SELECT
    course_id,
    dated,
    greatest(known_on, felt_from),
    coalesce(sum(digest) FILTER (published_in IS DISTINCT FROM 2), 0),
    sum(digest) FILTER (published_in = 1),
    sum(digest) FILTER (published_in = 2),
    sum(digest) FILTER (published_in = 3),
    sum(digest) FILTER (published_in = 4)
FROM summed
JOIN felt USING (course_id)
GROUP BY ALL
ORDER BY ALL;
