-- Fills fact_digests for the courses in `redone`, none of which starts before $first_day.
-- A student's facts count from the day their enrolment was known, so that a late enrolment leaves
-- earlier dates' digests alone. known_until is left out: it is the future.
-- A column counts only if it is named here, so name each one that a score depends on.
-- Takes: redone, $first_day.
DELETE FROM fact_digests WHERE course_id IN (FROM redone);
INSERT INTO fact_digests
WITH students AS (
    SELECT course_id, student_id, min(known_from) AS first_known FROM enrolments SEMI JOIN redone USING (course_id) GROUP BY ALL
),
personal AS (
    SELECT course_id, student_id, date, hash(
        course_id, student_id, date, clicks, objects,
        home_clicks, content_clicks, forum_clicks, quiz_clicks, assignment_clicks
    ) AS digest
    FROM daily_activity
    WHERE date >= $first_day::DATE - 28
    UNION ALL
    SELECT course_id, student_id, date, hash(course_id, student_id, signal, date, events) FROM signal_days
    UNION ALL
    SELECT course_id, student_id, known_from, hash(course_id, student_id, name, known_from, value) FROM student_values
    UNION ALL
    SELECT course_id, student_id, known_from, hash(
        course_id, student_id, coalesce(person_id, student_id), known_from, state, has_account, enrolled_on, withdrawn_on,
        is_suspended, passed, gpa, mark, previous_attempts, credits, education_level, prior_gpa
    )
    FROM enrolments
    LEFT JOIN people USING (student_id)
    UNION ALL
    SELECT course_id, student_id, submitted_on, hash(course_id, assessment_id, student_id, submitted_on, carried_over)
    FROM submissions
    UNION ALL
    SELECT course_id, student_id, known_from, hash(course_id, assessment_id, student_id, known_from, score)
    FROM marks
    UNION ALL
    SELECT course_id, student_id, known_from, hash(course_id, assessment_id, student_id, known_from, kind, due_on, required IS FALSE, weight)
    FROM assessments
),
facts AS (
    SELECT course_id, greatest(date, first_known) AS known_on, digest
    FROM personal
    SEMI JOIN redone USING (course_id)
    LEFT JOIN students USING (course_id, student_id)
    UNION ALL
    SELECT course_id, start_date, hash(course_id, module, term, start_date, end_date, on_lms, logs_complete)
    FROM courses
    UNION ALL
    SELECT course_id, start_date, hash(course_id, date, 'break') FROM course_days JOIN courses USING (course_id) WHERE is_break
    UNION ALL
    SELECT course_id, date, hash(course_id, date, 'gap') FROM course_days WHERE is_gap
    UNION ALL
    SELECT course_id, since, hash(course_id, check_name, since) FROM holds
    UNION ALL
    SELECT course_id, closed_on, hash(course_id, closed_on) FROM courses WHERE closed_on IS NOT NULL
)
SELECT course_id, greatest(known_on, opened_on), sum(digest)
FROM facts
SEMI JOIN redone USING (course_id)
LEFT JOIN courses USING (course_id)
GROUP BY ALL
ORDER BY ALL;
