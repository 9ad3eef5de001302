-- One row per piece of work in a link, with its id in the course. A copy has its original's.
-- After a rebuild another piece may have the same id, which is then told apart by its link.
-- Deleting or hiding a spare copy takes nothing away, so from spare_from on it can only add.
-- Takes: deadlines, hand_ins, work_links, copies.
WITH named AS (
    SELECT
        course_id, arrival, assessment_id, is_replaced, min(read_after) AS first_read,
        if(arrival = min(arrival) OVER (PARTITION BY course_id, assessment_id), assessment_id, assessment_id || '#' || arrival)
            AS own_id
    FROM (
        SELECT course_id, arrival, assessment_id, read_after FROM deadlines
        UNION BY NAME SELECT course_id, arrival, assessment_id FROM hand_ins
    )
    JOIN work_links USING (course_id, arrival)
    GROUP BY course_id, arrival, assessment_id, is_replaced
)
SELECT
    named.course_id, named.arrival, named.assessment_id,
    coalesce(original.own_id, named.own_id) AS piece_id,
    original.own_id IS NOT NULL AS is_copy,
    if(
        row_number() OVER (piece ORDER BY named.is_replaced, named.arrival, is_copy DESC) = 1,
        open_ended(),
        min(named.first_read) FILTER (is_copy) OVER piece
    ) AS spare_from
FROM named
LEFT JOIN copies USING (course_id, arrival, assessment_id)
LEFT JOIN named AS original
    ON original.course_id = named.course_id AND original.arrival = original_arrival AND original.assessment_id = original_id
WINDOW piece AS (PARTITION BY named.course_id, coalesce(original.own_id, named.own_id))
