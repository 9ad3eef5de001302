-- One row per row of `students`: the registrar's record, and how their other courses have gone.
-- This course's own result is never read. Whole numbers and DECIMAL keep sums the same in any order.
-- Takes: students, other_courses, class_marks.
WITH known AS (
    SELECT as_of, theirs.*, module, start_date, end_date
    FROM (SELECT DISTINCT coalesce(person_id, student_id) AS person, as_of FROM students LEFT JOIN people USING (student_id))
    JOIN (
        SELECT enrolments.*, coalesce(person_id, student_id) AS person FROM enrolments LEFT JOIN people USING (student_id)
    ) AS theirs USING (person)
    JOIN courses USING (course_id)
    WHERE known_from <= as_of AND as_of < known_until AND state IN ('enrolled', 'withdrawn') AND NOT is_whole_term(module)
),
marked AS (
    SELECT known.course_id, known.as_of, known.student_id, marks, total_gap, is_released
    FROM known
    JOIN other_courses USING (course_id, as_of)
    JOIN class_marks ON class_marks.course_id = known.course_id AND class_marks.as_of = settled_on AND class_marks.student_id = known.student_id
),
visited AS (
    SELECT course_id, as_of, student_id, count(*) AS active_days
    FROM daily_activity
    JOIN (
        SELECT course_id, as_of, as_of - days_ago::INTEGER AS date FROM other_courses, range(14) AS fortnight(days_ago)
    ) USING (course_id, date)
    GROUP BY ALL
),
others AS (
    SELECT
        *,
        state = 'enrolled' AND as_of BETWEEN start_date AND end_date AS is_taking
    FROM known
    LEFT JOIN marked USING (course_id, as_of, student_id)
    LEFT JOIN visited USING (course_id, as_of, student_id)
)
SELECT
    own.course_id,
    own.as_of,
    own.student_id,
    own.credits,
    own.education_level,
    (own.start_date - own.enrolled_on)::INTEGER AS days_enrolled_early,
    coalesce(
        own.previous_attempts,
        count(*) FILTER (other.module = own.module AND other.end_date < own.start_date)
    )::INTEGER AS previous_attempts,
    count(*) FILTER (other.end_date < own.as_of AND other.passed)::INTEGER AS courses_passed,
    count(*) FILTER (other.end_date < own.as_of AND NOT other.passed)::INTEGER AS courses_failed,
    coalesce(any_value(own.prior_gpa), avg(other.gpa::DECIMAL(12, 4))) AS prior_gpa,
    count(*) FILTER (other.is_taking)::INTEGER AS other_courses,
    count(*) FILTER (
        other.state = 'withdrawn' AND other.end_date >= own.as_of AND other.withdrawn_on >= if(is_rolling(other.end_date), own.start_date, other.start_date)
    )::INTEGER AS courses_left,
    sum(other.total_gap) / sum(other.marks) / 1000 AS gap_elsewhere,
    -- The same, in the two parts that a reason may quote.
    sum(other.total_gap) FILTER (other.is_released AND other.is_taking)
        / sum(other.marks) FILTER (other.is_released AND other.is_taking) / 1000 AS gap_in_current_courses,
    sum(other.total_gap) FILTER (other.is_released AND other.end_date < own.as_of)
        / sum(other.marks) FILTER (other.is_released AND other.end_date < own.as_of) / 1000 AS gap_in_earlier_courses,
    avg(coalesce(other.active_days, 0)) FILTER (other.is_taking AND other.has_account) AS active_days_elsewhere
FROM students
JOIN known AS own USING (course_id, as_of, student_id)
LEFT JOIN others AS other
    ON other.person = own.person AND other.as_of = own.as_of AND other.course_id <> own.course_id
GROUP BY
    own.course_id, own.as_of, own.student_id, own.credits, own.education_level,
    own.start_date, own.enrolled_on, own.previous_attempts
