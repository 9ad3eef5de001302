-- One row per assignment of a course. Quizzes and marked discussions have one too.
-- Takes: canvas_assignments.
SELECT
    file, row, id AS assignment_id, context_id AS lms_course_id, due_at AS class_due, points_possible, created_at,
    updated_at AS edited_at, title, only_visible_to_overrides AS for_a_few,
    if(contains(submission_types, 'online_quiz'), 'quiz', 'assignment') AS kind,
    if(kind = 'quiz', 'quiz:', 'assign:') || id AS assessment_id,
    coalesce(workflow_state = 'published', true) AS is_published,
    is_published AND omit_from_final_grade IS NOT TRUE AND contains(submission_types, 'not_graded') IS NOT TRUE AS counts,
    -- Canvas itself never calls other work missing, since it cannot see it being handed in.
    coalesce(regexp_matches(submission_types, 'online_|discussion_topic|media_recording|annotation'), true) AS is_online,
    counts AND is_online AND only_visible_to_overrides IS NOT TRUE AS class_required
FROM canvas_assignments
WHERE is_latest AND coalesce(context_type = 'Course', true)
