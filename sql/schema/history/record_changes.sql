-- One row per row of history.records that means something other than the one before it.
-- Key: source, course_id, student_id, extract_date.
CREATE VIEW history.record_changes AS
SELECT * EXCLUDE (facts)
FROM (
    SELECT * EXCLUDE (as_read), row(
        state, enrolled_on, withdrawn_on, passed, result_on, gpa, mark, grade, course_credits, credits_earned,
        previous_attempts, credits, education_level, marked_withdrawn, prior_gpa, programme, faculty
    ) AS facts
    FROM history.records
)
QUALIFY facts IS DISTINCT FROM lag(facts) OVER (PARTITION BY source, course_id, student_id ORDER BY extract_date);
