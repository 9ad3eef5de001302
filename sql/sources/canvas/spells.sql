-- One row per time that a student was enrolled in a section, with when they were dropped, if they were.
-- A student is dropped by deleting, deactivating or concluding their enrolment. Concluding most of a
-- class at once, or a section at its end, drops nobody, and nor does concluding the rest later.
-- Canvas keeps no day of deletion, and concluding or editing a course stamps all its enrolments with
-- that moment. A drop whose stamp another student shares is dated by when their submissions were
-- deleted or else, if the course shows such a change, the day after they were last seen.
-- Takes: canvas_stays, canvas_enrollments, canvas_calendars, canvas_sections, canvas_submissions, canvas_pieces, $source.
WITH closings AS (
    SELECT course_id, hour, count_if(stamp // 3600 <= hour + 1) AS concluded, count(*) AS students
    FROM (SELECT DISTINCT course_id, stamp // 3600 AS hour FROM canvas_stays WHERE ending = 'completed')
    JOIN canvas_stays USING (course_id)
    WHERE coalesce(ending = 'completed', moved_at IS NULL)
        AND began_at // 3600 <= hour + 1 AND coalesce(stamp // 3600 >= hour - 1, true)
    GROUP BY course_id, hour
),
judged AS (
    SELECT
        spells.*,
        ending = 'completed' AND (
            stamp >= section_end - 7 * 86400 AND is_apart
            OR EXISTS (
                FROM closings
                WHERE closings.course_id = spells.course_id AND hour BETWEEN began_at // 3600 - 1 AND stamp // 3600 + 1
                    AND if(concluded = students, concluded > 1 OR is_concluded, concluded >= 5 AND 2 * concluded > students)
            )
        ) AS is_finished,
        ending <> 'completed' AND EXISTS (
            FROM canvas_enrollments AS other
            WHERE other.course_id = spells.course_id AND other.workflow_state IN ('active', 'completed')
                AND other.user_id <> spells.user_id
                AND abs(other.updated_at - stamp) <= 60 AND (other.created_at > stamp - 600) IS NOT TRUE
        ) AS is_shared,
        is_concluded OR abs(edited_at - stamp) <= 600 AS is_edited
    FROM canvas_stays AS spells
    LEFT JOIN canvas_calendars AS calendars ON calendars.id = spells.course_id
    LEFT JOIN canvas_sections AS sections ON sections.id = course_section_id
),
undated AS MATERIALIZED (
    SELECT id, course_id AS lms_course_id, user_id AS lms_user_id, stamp FROM judged WHERE is_shared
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
    if(is_shared, stamp, NULL) AS false_stamp,
    CASE
        WHEN stamp IS NULL THEN moved_at
        WHEN is_finished IS NOT TRUE THEN greatest(began_at, least(stamp, coalesce(
            deleted_at,
            -- A team's work may be handed in for someone who has left, so requests come first.
            if(is_shared AND is_edited, coalesce(greatest(requested_at, last_activity_at), submitted_at, began_at) + 86400, NULL)
        )))
    END AS ended_at
FROM judged
LEFT JOIN requests USING (id, stamp)
LEFT JOIN work USING (id, stamp)
