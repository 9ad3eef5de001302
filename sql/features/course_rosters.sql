-- One row per version of an enrolment in the wanted courses that the model learns from.
-- Those who withdrew after day 0 are among them: without them, leaving looks rarer than it is.
-- Dates are days from day 0, and students are numbered as in course_clicks.sql.
-- Takes: wanted.
WITH numbered AS (
    SELECT enrolments.*, dense_rank() OVER (PARTITION BY course_id ORDER BY student_id) - 1 AS student
    FROM enrolments
    SEMI JOIN wanted USING (course_id)
)
SELECT
    course_id,
    student_id,
    student,
    greatest(known_from, enrolled_on) - start_date AS known_from,
    known_until - start_date AS known_until,
    enrolled_on - start_date AS enrolled_on,
    state = 'enrolled' AS enrolled,
    coalesce((NOT passed)::DOUBLE, 'NaN') AS failed
FROM numbered
JOIN courses USING (course_id)
WHERE has_account AND (state = 'enrolled' OR state = 'withdrawn' AND withdrawn_on > start_date)
ORDER BY course_id, student, known_from
