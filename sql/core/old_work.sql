-- One row per course among $course_ids and source whose newest download of its work was made before
-- $as_of, and so may lack hand-ins. `unseen` counts the required pieces that have fallen due since.
-- Those stop being required on their deadlines, so it goes by the version before.
-- Takes: downloads, $course_ids, $as_of, $timezone.
WITH old AS (
    SELECT course_id, source, lms_course_id, local_date(read_at, $timezone) AS read_on
    FROM course_links
    JOIN downloads USING (source, lms_course_id)
    WHERE NOT is_replaced AND course_id IN (SELECT unnest($course_ids::VARCHAR[])) AND read_on < $as_of
),
pieces AS (
    SELECT DISTINCT course_id, source, read_on, assessment_id FROM old JOIN history.assessments USING (source, lms_course_id)
)
SELECT course_id, source, min(read_on) AS read_on, count(*) FILTER (due_on > read_on AND due_on <= $as_of) AS unseen
FROM pieces
LEFT JOIN (
    FROM assessments WHERE student_id IS NULL AND required AND known_from < due_on AND due_on <= known_until
) USING (course_id, assessment_id)
GROUP BY ALL
ORDER BY ALL;
