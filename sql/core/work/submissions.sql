-- Fills submissions with each student's first hand-in of each piece of work, for the courses in `work_links`.
-- Takes: hand_ins, pieces, $timezone.
INSERT INTO submissions
SELECT
    course_id, piece_id, student_id,
    local_date(min(submitted_at), $timezone),
    coalesce(arg_min(carried_over, submitted_at), false)
FROM hand_ins
JOIN pieces USING (course_id, arrival, assessment_id)
GROUP BY course_id, piece_id, student_id
ORDER BY course_id;
