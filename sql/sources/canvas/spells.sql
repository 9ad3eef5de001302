-- One row per time that a student was enrolled in a section, from the versions of that enrolment.
-- A student is dropped by deleting, deactivating or concluding it. Concluding a whole class, or a
-- section at its end, drops nobody.
-- Canvas keeps no day of deletion, and concluding or editing a course stamps all its enrolments with
-- that moment. A drop that bears such a stamp is dated by when the student's submissions were
-- deleted, or else the day after they were last seen.
-- Takes: canvas_enrollments, canvas_calendars, canvas_sections, canvas_submissions, canvas_pieces, $source.
WITH versions AS (
    SELECT
        *,
        workflow_state = 'active' AS is_live,
        if(workflow_state = 'completed', coalesce(completed_at, updated_at), updated_at) AS changed_at,
        (is_live AND NOT lag(is_live) OVER (PARTITION BY id ORDER BY age DESC)) IS TRUE AS is_back
    FROM canvas_enrollments
    WHERE type = 'StudentEnrollment' AND workflow_state IN ('active', 'completed', 'deleted', 'inactive')
),
spells AS (
    SELECT
        id, arg_min(file, age) AS file, arg_min(row, age) AS row, arg_min(user_id, age) AS user_id,
        arg_min(course_id, age) AS course_id, arg_min(course_section_id, age) AS course_section_id,
        arg_max_null(if(is_back, updated_at, coalesce(created_at, start_at, updated_at)), age) AS began_at,
        arg_max(changed_at, age) FILTER (NOT is_live) AS stamp,
        arg_max(workflow_state, age) FILTER (NOT is_live) AS ending,
        max(last_activity_at) AS last_activity_at
    FROM (SELECT *, count_if(is_back) OVER (PARTITION BY id ORDER BY age DESC) AS turn FROM versions)
    GROUP BY id, turn
),
last_endings AS (
    SELECT course_id, max(coalesce(stamp, open_ended())) AS emptied_at
    FROM spells
    WHERE ending IS NULL OR ending = 'completed'
    GROUP BY course_id
),
judged AS (
    SELECT
        spells.*,
        ending = 'completed' AND (
            stamp >= section_end - 7 * 86400 AND is_apart
            OR stamp >= emptied_at - 3600
                AND (is_concluded OR count_if(ending = 'completed' AND stamp >= emptied_at - 3600) OVER class > 1)
        ) AS is_finished,
        ending <> 'completed' AND (is_concluded OR abs(edited_at - stamp) <= 600) AND EXISTS (
            FROM canvas_enrollments AS other
            WHERE other.course_id = spells.course_id AND other.workflow_state IN ('active', 'completed')
                AND other.user_id <> spells.user_id
                AND abs(other.updated_at - stamp) <= 60 AND (other.created_at > stamp - 600) IS NOT TRUE
        ) AS is_restamped
    FROM spells
    LEFT JOIN last_endings USING (course_id)
    LEFT JOIN canvas_calendars AS calendars ON calendars.id = spells.course_id
    LEFT JOIN canvas_sections AS sections ON sections.id = course_section_id
    WINDOW class AS (PARTITION BY spells.course_id)
),
undated AS MATERIALIZED (
    SELECT id, course_id AS lms_course_id, user_id AS lms_user_id, stamp FROM judged WHERE is_restamped
),
requests AS (
    SELECT id, stamp, max(occurred_at) AS requested_at
    FROM (FROM history.events UNION ALL BY NAME FROM staged.events)
    JOIN undated USING (lms_course_id, lms_user_id)
    WHERE source = $source AND occurred_at <= stamp AND impersonated IS NOT TRUE
    GROUP BY ALL
),
work AS (
    SELECT
        undated.id, stamp, max(submitted_at) AS submitted_at,
        if(bool_and(workflow_state = 'deleted') FILTER (is_latest), max(updated_at), NULL) AS deleted_at
    FROM canvas_submissions
    JOIN canvas_pieces USING (assignment_id)
    JOIN undated ON undated.lms_course_id = canvas_pieces.lms_course_id AND lms_user_id = user_id
    GROUP BY undated.id, stamp
)
SELECT
    file, row, user_id, course_id, course_section_id, began_at,
    if(is_restamped, stamp, NULL) AS false_stamp,
    CASE WHEN stamp IS NOT NULL AND is_finished IS NOT TRUE THEN greatest(began_at, least(stamp, CASE WHEN is_restamped THEN
        -- A team's work may be handed in for someone who has left, so requests come first.
        coalesce(deleted_at, coalesce(greatest(requested_at, last_activity_at), submitted_at, began_at) + 86400)
    END)) END AS ended_at
FROM judged
LEFT JOIN requests USING (id, stamp)
LEFT JOIN work USING (id, stamp)
