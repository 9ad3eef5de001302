-- One row per course among $course_ids and source whose newest download of its work may lack hand-ins by $as_of.
-- `unseen` counts the required pieces that have fallen due since they were read.
-- Takes: last_seen, $course_ids, $as_of.
WITH pieces AS (
    SELECT DISTINCT course_id, source, assessment_id, read_on
    FROM last_seen
    JOIN course_links USING (source, lms_course_id)
    WHERE NOT is_replaced AND course_id IN (SELECT unnest($course_ids::VARCHAR[]))
),
fallen_due AS (
    SELECT DISTINCT course_id, assessment_id, is_unseen FROM assessments WHERE is_unseen AND known_from <= $as_of
)
SELECT course_id, source, coalesce(min(read_on) FILTER (is_unseen), max(read_on)) AS read_on, count(is_unseen) AS unseen
FROM pieces
LEFT JOIN fallen_due USING (course_id, assessment_id)
GROUP BY course_id, source
HAVING max(pieces.read_on) < $as_of OR unseen > 0
ORDER BY ALL;
