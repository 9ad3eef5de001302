-- A simulated night for benchmarks/messages.py: 750 courses, and 80,000 enrolments with their scores.
INSERT INTO courses BY NAME
SELECT 'C' || n AS course_id, course_id AS module, $start AS start_date, $start + 125 AS end_date,
    true AS on_lms, true AS logs_complete
FROM range(750) AS each(n);
INSERT INTO course_days
SELECT course_id, $start + n::INTEGER, false, false, n + 1, n + 1 FROM courses, range(126) AS each(n);
INSERT INTO enrolments BY NAME
SELECT 'C' || ((n // 4 + 187 * k) % 750) AS course_id, n::VARCHAR AS student_id, $start AS known_from,
    DATE '9999-12-31' AS known_until, 'enrolled' AS state, true AS has_account, $start AS enrolled_on
FROM range(20000) AS each(n), range(4) AS own(k);
INSERT INTO assessments BY NAME
SELECT course_id, n::VARCHAR AS assessment_id, $start AS known_from, DATE '9999-12-31' AS known_until,
    'assignment' AS kind, $as_of + 5 + 7 * n::INTEGER AS due_on
FROM courses, range(-6, 4) AS each(n);
INSERT INTO submissions
SELECT course_id, assessment_id, enrolments.student_id, due_on + (hash(enrolments.student_id) % 20 = 0)::INTEGER, false
FROM enrolments JOIN assessments USING (course_id) WHERE due_on < $as_of;
INSERT INTO published.student_scores BY NAME
SELECT $as_of AS as_of, course_id, student_id, 'scored' AS status, 9 AS frequency, 70 AS duration,
    0 AS days_since_active, $as_of AS last_active_date, 6 AS work_due, 0 AS work_missed,
    if(student_id::INTEGER % 4 = 0, 0.6, 0.01) AS p_miss_next, $as_of + 5 AS next_due_on,
    p_miss_next AS risk_score, 'run' AS run_id
FROM enrolments
