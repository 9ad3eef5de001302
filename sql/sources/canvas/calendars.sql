-- One row per course, with the dates that hold for its students: its own if it is restricted to
-- them, and else its term's. An export without that column says nothing against a course's own.
-- Concluding a course that has no end sets its end to that moment, which may be months late.
-- Takes: canvas_courses, canvas_enrollment_terms, canvas_enrollments, $by_code.
WITH courses AS (
    SELECT
        *,
        coalesce(restrict_enrollments_to_course_dates, count(restrict_enrollments_to_course_dates) OVER () = 0) AS is_restricted,
        workflow_state = 'completed' AND (
            bool_or(abs(updated_at - conclude_at) <= 600) OVER (PARTITION BY id)
            OR EXISTS (
                FROM canvas_enrollments AS enrollments
                WHERE course_id = courses.id AND abs(coalesce(completed_at, enrollments.updated_at) - conclude_at) <= 600
            )
        ) AS is_stamped
    FROM canvas_courses AS courses
    QUALIFY is_latest
)
SELECT
    courses.id, courses.file, courses.row, title,
    coalesce(if($by_code, course_code, sis_source_id), course_code, courses.id) AS code,
    coalesce(if(is_restricted, courses.start_at, NULL), terms.start_at, courses.start_at) AS starts_at,
    coalesce(if(is_restricted AND is_stamped IS NOT TRUE, conclude_at, NULL), terms.end_at, conclude_at) AS ends_at,
    coalesce(courses.workflow_state IN ('available', 'completed'), true) AS is_open,
    courses.workflow_state IS NOT DISTINCT FROM 'completed' AS is_concluded,
    courses.updated_at AS edited_at,
    coalesce(courses.start_at, terms.start_at) AS stated_start,
    coalesce(conclude_at, terms.end_at) AS stated_end
FROM courses
LEFT JOIN canvas_enrollment_terms AS terms ON terms.is_latest AND terms.id = enrollment_term_id
