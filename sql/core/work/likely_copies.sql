-- One row per piece of work and earlier piece of its course that it may be a copy of, likeliest first.
-- A restore keeps the deadline, and the time of each hand-in if it keeps those at all.
-- Takes: deadlines, work_links, hand_ins.
WITH pieces AS (
    SELECT
        course_id, arrival, assessment_id, may_be_copy, any_value(kind) AS kind, min(read_after) AS first_read,
        list(DISTINCT coalesce(due_at, 0)) AS deadlines
    FROM deadlines
    JOIN work_links USING (course_id, arrival)
    WHERE student_id IS NULL
    GROUP BY ALL
),
with_later_pieces AS (
    SELECT course_id FROM pieces GROUP BY course_id HAVING count(DISTINCT (arrival, first_read)) > 1
),
shared AS (
    SELECT DISTINCT course_id, copy.arrival, copy.assessment_id, original.arrival, original.assessment_id
    FROM (FROM hand_ins SEMI JOIN with_later_pieces USING (course_id)) AS copy
    JOIN hand_ins AS original USING (course_id, student_id, submitted_at)
    WHERE (copy.arrival, copy.assessment_id) <> (original.arrival, original.assessment_id)
),
pairs AS (
    SELECT
        course_id, copy.arrival, copy.assessment_id, original.arrival AS original_arrival,
        original.assessment_id AS original_id, copy.may_be_copy AND copy.arrival > original.arrival AS in_a_copy,
        (course_id, copy.arrival, copy.assessment_id, original_arrival, original_id) IN (FROM shared) AS same_hand_in,
        list_has_any(copy.deadlines, original.deadlines) AS same_deadline
    FROM pieces AS copy
    JOIN pieces AS original USING (course_id, kind)
    WHERE (copy.arrival, copy.first_read) > (original.arrival, original.first_read)
)
SELECT course_id, arrival, assessment_id, original_arrival, original_id
FROM pairs
WHERE in_a_copy::INTEGER + same_hand_in::INTEGER + same_deadline::INTEGER >= 2
ORDER BY
    course_id, arrival, same_hand_in DESC, same_deadline DESC,
    length(assessment_id), assessment_id, original_arrival, length(original_id), original_id
