-- One row per piece of work in a link, with its id in the course. A copy has its original's.
-- After a rebuild another piece may have the same id, which is then told apart by its link.
WITH named AS (
    SELECT
        *,
        if(arrival = min(arrival) OVER namesakes, assessment_id, assessment_id || '#' || arrival) AS own_id
    FROM (SELECT course_id, arrival, assessment_id FROM deadlines UNION SELECT course_id, arrival, assessment_id FROM hand_ins)
    WINDOW namesakes AS (PARTITION BY course_id, assessment_id)
)
SELECT
    named.course_id, named.arrival, named.assessment_id,
    coalesce(original.own_id, named.own_id) AS piece_id,
    original.own_id IS NOT NULL AS is_copy,
    count(*) OVER (PARTITION BY named.course_id, piece_id) > 1 AS has_copies
FROM named
LEFT JOIN copies USING (course_id, arrival, assessment_id)
LEFT JOIN named AS original
    ON original.course_id = named.course_id AND original.arrival = original_arrival AND original.assessment_id = original_id
