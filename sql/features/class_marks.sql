-- One row per snapshot and student with a mark: how far their marks lie from the class's means.
-- Whole numbers keep sums the same in any order.
-- Takes: snapshots.
WITH first_known AS (
    SELECT course_id, student_id, min(known_from) AS known_on
    FROM enrolments
    SEMI JOIN snapshots USING (course_id)
    GROUP BY ALL
),
known_marks AS (
    SELECT course_id, as_of, student_id, assessment_id, release_known, round(1000 * least(greatest(score, 0), 1))::INTEGER AS per_mille
    FROM snapshots
    JOIN marks USING (course_id)
    JOIN first_known USING (course_id, student_id)
    WHERE known_from <= as_of AND as_of < known_until AND known_on <= as_of AND score IS NOT NULL
),
usual_marks AS (
    SELECT course_id, as_of, assessment_id, sum(per_mille) // count(*) AS usual FROM known_marks GROUP BY ALL
)
SELECT
    course_id,
    as_of,
    student_id,
    count(*) AS marks,
    sum(per_mille - usual)::BIGINT AS total_gap,
    bool_and(release_known) AS is_released
FROM known_marks
JOIN usual_marks USING (course_id, as_of, assessment_id)
GROUP BY ALL
