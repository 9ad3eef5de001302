-- Replaces some `days` of published.student_work.
-- Takes: days, students.
DELETE FROM published.student_work WHERE as_of IN (FROM days);
INSERT INTO published.student_work
SELECT as_of, course_id, assessment_id, student_id, event, mark, is_done
FROM (
    SELECT
        submitted_on AS as_of, course_id, assessment_id, student_id,
        if(carried_over, 'carried over', 'handed in') AS event, NULL::DOUBLE AS mark, true AS is_done
    FROM submissions
    UNION ALL
    SELECT known_from, course_id, assessment_id, student_id, 'marked', if(release_known, score, NULL), (score > 0) IS TRUE
    FROM marks
)
SEMI JOIN students USING (course_id, student_id)
WHERE as_of IN (FROM days)
ORDER BY as_of, course_id, student_id;
