-- One row per moment at which one of a student's enrolments in a course began or ended, with
-- whether any is left. They have one for each section. Canvas keeps no day of dropping, so an
-- enrolment ends when it was last changed.
-- Takes: canvas_enrollments, canvas_course_sections, canvas_lms_courses.
WITH spells AS (
    SELECT
        enrollments.file, enrollments.row, user_id,
        unnest(list_distinct([enrollments.course_id, nonxlist_course_id, 'section:' || course_section_id])) AS lms_course_id,
        coalesce(enrollments.created_at, start_at, enrollments.updated_at) AS began_at,
        if(enrollments.workflow_state IN ('deleted', 'inactive'), greatest(enrollments.updated_at, began_at), NULL) AS ended_at
    FROM canvas_enrollments AS enrollments
    LEFT JOIN canvas_course_sections AS sections ON sections.is_latest AND sections.id = course_section_id
    WHERE enrollments.is_latest AND type = 'StudentEnrollment'
        AND enrollments.workflow_state IN ('active', 'completed', 'deleted', 'inactive')
),
steps AS (
    SELECT file, row, lms_course_id, user_id, began_at AS changed_at, 1 AS step FROM spells
    UNION ALL
    SELECT file, row, lms_course_id, user_id, ended_at, -1 FROM spells WHERE ended_at IS NOT NULL
)
SELECT
    file, row, lms_course_id, user_id AS lms_user_id, changed_at,
    sum(step) OVER (PARTITION BY lms_course_id, user_id ORDER BY changed_at) > 0 AS enrolled,
    coalesce(starts_at, epoch(DATE '2000-01-01')::BIGINT) AS guess,
    enrolled AS is_news
FROM steps
JOIN (SELECT DISTINCT lms_course_id, starts_at FROM canvas_lms_courses) USING (lms_course_id)
