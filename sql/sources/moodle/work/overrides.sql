-- One row per student, piece of work and date of it that an extension or an override sets. Of a
-- student's rows for one date, the lowest rank wins. A value of 0 removes the date, and NULL puts
-- back the class's.
-- Neither bears a time, but the log has one.
-- Takes: pieces, moodle_assign_overrides, moodle_assign_user_flags, memberships, moodle_quiz_overrides, $source.
WITH logged AS (
    SELECT kind, event_name = 'extension_granted' AS is_extension, object_id, subject_id,
        max(occurred_at) AS set_at
    FROM staged.events
    WHERE source = $source AND problem IS NULL AND object_id IS NOT NULL
        AND (event_name = 'extension_granted' OR contains(event_name, '_override_'))
    GROUP BY ALL
),
-- An assignment heeds one override whole, even one that has no date: the user's own, or else their
-- first group's. A quiz takes each date apart: the user's own, or else their groups' most lenient.
stated AS (
    SELECT 'assignment' AS kind, id, 'assign:' || assignid AS assessment_id, userid, groupid,
        'due' AS field, duedate AS value, sortorder AS place
    FROM moodle_assign_overrides
    UNION ALL
    SELECT 'quiz', id, 'quiz:' || quiz, userid, groupid, field, value, -nullif(value, 0)
    FROM moodle_quiz_overrides UNPIVOT (value FOR field IN (duedate AS 'due', timeclose AS 'closes'))
),
personal AS (
    SELECT
        'assign:' || assignment AS assessment_id, userid AS lms_user_id, 'due' AS field,
        extensionduedate AS value, set_at, NULL AS joined_at, 1 AS precedence, 0 AS place
    FROM moodle_assign_user_flags
    LEFT JOIN logged ON is_extension AND object_id = assignment AND subject_id = userid
    WHERE extensionduedate > 0
    UNION ALL
    SELECT
        assessment_id, coalesce(stated.userid, members.userid), field, value, set_at,
        nullif(timeadded, 0), if(stated.userid IS NULL, 3, 2), place
    FROM stated
    LEFT JOIN memberships AS members USING (groupid)
    LEFT JOIN logged ON NOT is_extension AND logged.kind = stated.kind AND object_id = stated.id
)
SELECT
    assessment_id,
    lms_user_id,
    field,
    value,
    row_number() OVER (
        PARTITION BY assessment_id, lms_user_id, field ORDER BY precedence, place NULLS FIRST, value, set_at
    ) AS rank,
    greatest(set_at, joined_at) AS own_time,
    -- With no event, it is taken to be known only from when it starts to matter.
    greatest(coalesce(set_at, least(class_deadline, nullif(value, 0))), joined_at) AS likely_time
FROM personal
JOIN pieces USING (assessment_id)
WHERE lms_user_id IS NOT NULL
