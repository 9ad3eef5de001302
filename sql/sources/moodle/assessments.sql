-- One row per deadline that differs from its last version in history. A date of 0 is no deadline.
-- Moodle keeps only today's deadline, so it is known from the activity's last edit and no earlier.
WITH activities AS (
    SELECT
        'assignment' AS kind, id, 'assign:' || id AS assessment_id, course AS lms_course_id,
        duedate AS class_due, nullif(timemodified, 0) AS edited
    FROM moodle_assign
    UNION ALL
    SELECT 'quiz', id, 'quiz:' || id, course, timeclose, nullif(timemodified, 0) FROM moodle_quiz
),
known AS (
    SELECT
        assessment_id,
        lms_user_id,
        max(known_at) AS last_known,
        arg_max_null(due_at, coalesce(known_at, 0)) AS last_due
    FROM history.assessments
    WHERE source = $source
    GROUP BY ALL
),
-- Extensions and overrides bear no time, but the log has one.
logged AS (
    SELECT kind, event_name = 'extension_granted' AS is_extension, object_id, subject_id,
        max(occurred_at) AS set_at
    FROM staged.events
    WHERE source = $source AND problem IS NULL AND object_id IS NOT NULL
        AND (event_name = 'extension_granted' OR contains(event_name, '_override_'))
    GROUP BY ALL
),
-- Among a student's groups, an assignment heeds the first override and a quiz the most lenient.
overrides AS (
    SELECT 'assignment' AS kind, id, assignid AS activity, userid, groupid, duedate AS due,
        sortorder AS place
    FROM moodle_assign_overrides
    UNION ALL
    SELECT 'quiz', id, quiz, userid, groupid, timeclose, -nullif(timeclose, 0)
    FROM moodle_quiz_overrides
    WHERE timeclose IS NOT NULL
),
exceptions AS (
    SELECT 'assignment' AS kind, assignment AS activity, userid, extensionduedate AS due, set_at,
        NULL AS joined_at, 1 AS precedence, 0 AS place
    FROM moodle_assign_user_flags
    LEFT JOIN logged ON is_extension AND object_id = assignment AND subject_id = userid
    WHERE extensionduedate > 0
    UNION ALL
    SELECT overrides.kind, activity, coalesce(overrides.userid, members.userid), due,
        set_at, nullif(timeadded, 0), if(overrides.userid IS NULL, 3, 2), place
    FROM overrides
    LEFT JOIN moodle_groups_members AS members USING (groupid)
    LEFT JOIN logged ON NOT is_extension AND logged.kind = overrides.kind AND object_id = overrides.id
    WHERE due IS NOT NULL OR overrides.userid IS NULL
    UNION ALL
    -- A student whose exception was removed follows the class again.
    SELECT kind, id, lms_user_id, NULL, NULL, NULL, 4, 0
    FROM known JOIN activities USING (assessment_id)
),
deadlines AS (
    SELECT lms_course_id, assessment_id, NULL AS lms_user_id, kind, class_due AS due,
        edited AS own_time, edited AS likely_time
    FROM activities
    UNION ALL
    SELECT lms_course_id, assessment_id, userid, activities.kind, coalesce(due, class_due),
        greatest(set_at, joined_at),
        -- With no event, it is taken to be known only from when it starts to matter.
        greatest(
            coalesce(set_at, greatest(edited, least(nullif(class_due, 0), nullif(due, 0)))), joined_at
        )
    FROM exceptions
    JOIN activities ON activities.kind = exceptions.kind AND id = activity
    WHERE userid IS NOT NULL
    QUALIFY row_number() OVER (
        PARTITION BY assessment_id, userid ORDER BY precedence, place NULLS FIRST, due, set_at
    ) = 1
)
SELECT
    lms_course_id,
    deadlines.assessment_id,
    deadlines.lms_user_id,
    kind,
    nullif(due, 0) AS due_at,
    CASE
        WHEN deadlines.assessment_id NOT IN (SELECT assessment_id FROM known) THEN likely_time
        -- It was not there at the last read, so an older time is not the time of this change.
        ELSE greatest(if(own_time > $last_read, own_time, $newest), last_known + 1)
    END AS known_at
FROM deadlines
LEFT JOIN known
    ON known.assessment_id = deadlines.assessment_id
    AND known.lms_user_id IS NOT DISTINCT FROM deadlines.lms_user_id
WHERE lms_course_id != '1' AND (known.assessment_id IS NULL OR last_due IS DISTINCT FROM due_at)
    AND (deadlines.lms_user_id IS NULL OR known_at <= $newest OR known.assessment_id IS NOT NULL)
