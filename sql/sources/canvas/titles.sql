-- One row per piece of work that is published, or known to be for a few students. Work in a module
-- that is given to a few shows that only in the deleted submissions of the rest.
-- Takes: canvas_pieces, canvas_verdicts.
WITH narrow AS (
    SELECT assignment_id FROM canvas_verdicts WHERE is_latest GROUP BY ALL HAVING 2 * count_if(is_unassigned) > count(*)
)
SELECT lms_course_id, assessment_id, title, for_a_few OR (is_published AND assignment_id IN (FROM narrow)) AS for_a_few
FROM canvas_pieces
WHERE is_published OR canvas_pieces.for_a_few
