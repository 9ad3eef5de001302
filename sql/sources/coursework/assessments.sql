-- One row per piece in `work`, with the deadline that most of its class has, and one per student.
-- A student's own terms bear no time, so they are taken to be known from when they start to matter.
-- Where the table records no hand-ins, a missing mark does not show that work was missed.
-- Takes: work, $read_at.
WITH pieces AS (
    SELECT
        lms_course_id, assessment_id, min(file) AS file, min(row) AS row, min(kind) AS kind,
        mode(due_at ORDER BY due_at) AS class_due, max(weight) AS weight,
        nullif((SELECT bool_or(handed_in) FROM work), false) AS is_set
    FROM work
    GROUP BY lms_course_id, assessment_id
),
own AS (
    SELECT lms_course_id, assessment_id, lms_user_id, max(row) AS own_row, max(due_at) AS own_due, bool_or(excused) AS excused
    FROM work
    GROUP BY ALL
)
SELECT
    file, row, lms_course_id, assessment_id, NULL::VARCHAR AS lms_user_id, kind, class_due AS due_at,
    is_set AS required, weight, NULL::BIGINT AS known_at, NULL::BIGINT AS guess, true AS is_news
FROM pieces
UNION ALL
SELECT
    file, own_row, lms_course_id, assessment_id, lms_user_id, kind, coalesce(own_due, class_due),
    if(excused, false, is_set), weight, NULL, least(class_due, own_due, $read_at),
    excused OR coalesce(own_due <> class_due, false)
FROM own
JOIN pieces USING (lms_course_id, assessment_id)
