-- Fills fact_digests. A student's facts count from the day their enrolment was known, so that a late
-- enrolment leaves earlier dates' digests alone. known_until is left out: it is the future.
DELETE FROM fact_digests;
INSERT INTO fact_digests
WITH students AS (
    SELECT course_id, student_id, min(known_from) AS first_known FROM enrolments GROUP BY ALL
),
personal AS (
    SELECT course_id, student_id, date, hash(*COLUMNS(*)) AS digest FROM daily_activity
    UNION ALL
    SELECT course_id, student_id, known_from, hash(*COLUMNS(* EXCLUDE known_until)) FROM enrolments
    UNION ALL
    SELECT course_id, student_id, submitted_on, hash(*COLUMNS(*)) FROM submissions
    UNION ALL
    SELECT course_id, student_id, known_from, hash(*COLUMNS(* EXCLUDE known_until)) FROM marks
    UNION ALL
    SELECT course_id, student_id, known_from, hash(*COLUMNS(* EXCLUDE known_until)) FROM assessments
),
facts AS (
    SELECT course_id, greatest(date, first_known) AS known_on, digest
    FROM personal
    LEFT JOIN students USING (course_id, student_id)
    UNION ALL
    SELECT course_id, start_date, hash(*COLUMNS(*)) FROM courses
    UNION ALL
    SELECT course_id, start_date, hash(course_id, date, 'break') FROM course_days JOIN courses USING (course_id) WHERE is_break
    UNION ALL
    SELECT course_id, date, hash(course_id, date, 'gap') FROM course_days WHERE is_gap
)
SELECT course_id, known_on, sum(digest) FROM facts GROUP BY ALL ORDER BY ALL;
