-- One row per hand-in in `work`. One that says only yes is taken to have been on time.
-- Takes: work, $read_at.
SELECT
    file, row, lms_course_id, assessment_id, lms_user_id, submitted_at, false AS carried_over,
    least(due_at, marked_at, $read_at) AS guess, true AS is_news
FROM work
WHERE handed_in
