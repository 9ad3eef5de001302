-- One row per change, not yet in history, in whether a user is an active student of a course: one
-- who has both a live enrolment and a student's role there. A user may have several of each.
-- The tables hold only today's state, since unenrolling deletes rows. The log tells the past.
WITH known AS (
    SELECT
        lms_course_id AS course,
        lms_user_id AS account,
        max(changed_at) AS last_change,
        arg_max(enrolled, changed_at) AS was_enrolled
    FROM history.lms_enrolments
    WHERE source = $source
    GROUP BY ALL
),
logged AS (
    SELECT DISTINCT
        event_id, lms_course_id AS course, subject_id AS account, event_name, object_id, occurred_at
    FROM staged.events
    WHERE source = $source AND problem IS NULL AND subject_id IS NOT NULL
        AND lms_course_id IS NOT NULL AND occurred_at <= $newest
),
student_roles AS (
    SELECT id FROM moodle_role WHERE archetype = 'student'
    UNION ALL
    -- The student's role as Moodle installs it.
    SELECT 5 WHERE NOT EXISTS (FROM moodle_role WHERE archetype IS NOT NULL)
),
roles_held AS (
    SELECT
        instanceid AS course,
        userid AS account,
        count(*) FILTER (roleid IN (FROM student_roles)) AS as_student,
        coalesce(min(nullif(timemodified, 0)), $oldest) AS since
    FROM moodle_role_assignments
    JOIN moodle_context ON moodle_context.id = contextid AND contextlevel = 50
    GROUP BY ALL
),
role_steps AS (
    SELECT
        course,
        account,
        occurred_at AS moment,
        sum((object_id IN (FROM student_roles))::INTEGER * if(event_name = 'role_assigned', 1, -1))
            AS step
    FROM logged
    WHERE event_name IN ('role_assigned', 'role_unassigned')
    GROUP BY ALL
),
enrolments_held AS (
    SELECT
        held.id,
        courseid AS course,
        userid AS account,
        coalesce(nullif(greatest(timecreated, timestart), 0), $oldest) AS began,
        least(
            -- An end that had passed by the last read, unseen, was set after the event.
            CASE WHEN timeend > 0
                THEN if(timeend <= $last_read, greatest(timeend, held.timemodified), timeend)
            END,
            CASE WHEN held.status != 0 THEN coalesce(held.timemodified, 0) END,
            CASE WHEN method.status != 0 THEN coalesce(method.timemodified, 0) END
        ) AS ended,
        greatest(timecreated, held.timemodified, 0) AS touched
    FROM moodle_user_enrolments AS held
    JOIN moodle_enrol AS method ON method.id = enrolid
),
enrolments_logged AS (
    SELECT
        object_id AS id,
        course,
        account,
        min(occurred_at) FILTER (event_name = 'user_enrolment_created') AS created,
        max(occurred_at) FILTER (event_name = 'user_enrolment_deleted') AS deleted
    FROM logged
    WHERE event_name IN ('user_enrolment_created', 'user_enrolment_deleted')
    GROUP BY ALL
),
spells AS (
    SELECT
        course,
        account,
        coalesce(began, created, $oldest) AS began,
        CASE
            WHEN began IS NOT NULL OR deleted IS NOT NULL THEN least(ended, deleted)
            -- Its row is gone with no event, unless the table is older than the log.
            WHEN $whole AND created <= (SELECT max(touched) FROM enrolments_held) THEN $newest
        END AS ended
    FROM enrolments_held
    FULL JOIN enrolments_logged USING (id, course, account)
    UNION ALL
    SELECT course, account, since, NULL
    FROM roles_held
    ANTI JOIN enrolments_logged USING (course, account)
    WHERE NOT list_has_all($given, ['user_enrolments', 'enrol'])
),
role_histories AS (
    SELECT course, account, min(total) AS lowest, arg_max(total, moment) AS gained
    FROM (
        SELECT *, sum(step) OVER (PARTITION BY course, account ORDER BY moment) AS total
        FROM role_steps
    )
    GROUP BY ALL
),
teachers AS (
    SELECT lms_course_id AS course, lms_user_id AS account, min(occurred_at) AS teaches_from
    FROM (FROM history.events UNION ALL BY NAME FROM staged.events)
    WHERE source = $source AND staff_only AND NOT impersonated
    GROUP BY ALL
),
-- How many student's roles each user had before the first role event in sight.
members AS (
    SELECT
        course,
        account,
        CASE
            WHEN as_student IS NOT NULL OR gained IS NOT NULL
                THEN greatest(0, -lowest, as_student - coalesce(gained, 0))
            WHEN touched IS NOT NULL AND list_has_all($given, ['role_assignments', 'context']) THEN 0
            -- An earlier read has settled this user's past.
            WHEN teaches_from <= $last_read THEN 0
        END AS known_roles,
        -- With no word of a role, a user is a student until they do what only staff can.
        coalesce(known_roles, 1) AS first_roles,
        if(known_roles IS NULL, teaches_from, NULL) AS staff_from,
        touched
    FROM (SELECT DISTINCT course, account FROM spells)
    LEFT JOIN roles_held USING (course, account)
    LEFT JOIN role_histories USING (course, account)
    LEFT JOIN teachers USING (course, account)
    LEFT JOIN (
        SELECT course, account, max(touched) AS touched FROM enrolments_held GROUP BY ALL
    ) USING (course, account)
),
steps AS (
    SELECT course, account, began AS moment, 1 AS enrolments, 0 AS roles
    FROM spells WHERE ended IS NULL OR ended > began
    UNION ALL
    SELECT course, account, ended, -1, 0 FROM spells WHERE ended > began
    UNION ALL
    SELECT course, account, moment, 0, step FROM role_steps
    UNION ALL
    SELECT course, account, staff_from, 0, -1 FROM members WHERE staff_from IS NOT NULL
),
-- A start or end that is still to come may yet be moved, so it waits for a later read.
present AS (SELECT greatest($newest, max(touched)) AS now FROM enrolments_held),
timeline AS (
    SELECT
        course,
        account,
        moment,
        sum(sum(enrolments)) OVER so_far > 0 AND first_roles + sum(sum(roles)) OVER so_far > 0
            AS enrolled
    FROM steps
    JOIN members USING (course, account)
    WHERE moment <= (FROM present)
    GROUP BY course, account, moment, first_roles
    WINDOW so_far AS (PARTITION BY course, account ORDER BY moment)
),
dated AS (
    SELECT course, account, moment, enrolled
    FROM timeline
    LEFT JOIN known USING (course, account)
    WHERE last_change IS NULL OR moment > last_change
    QUALIFY enrolled != coalesce(
        lag(enrolled) OVER (PARTITION BY course, account ORDER BY moment), was_enrolled, false
    )
),
-- A lifted suspension, or a row removed with no event, shows only against our own history.
undated AS (
    SELECT
        course,
        account,
        greatest(if(touched > last_change, touched, now), last_change + 1) AS moment,
        NOT was_enrolled AS enrolled
    FROM known
    ANTI JOIN dated USING (course, account)
    LEFT JOIN (
        SELECT course, account, arg_max(enrolled, moment) AS enrolled_now FROM timeline GROUP BY ALL
    ) USING (course, account)
    LEFT JOIN members USING (course, account)
    CROSS JOIN present
    WHERE $whole AND was_enrolled != coalesce(enrolled_now, false)
        -- An export speaks only for the courses in it.
        AND course IN (SELECT course FROM enrolments_held UNION SELECT course FROM roles_held)
)
SELECT course AS lms_course_id, account AS lms_user_id, moment AS changed_at, enrolled
FROM (FROM dated UNION ALL FROM undated)
WHERE course != '1'
    -- The log alone may name only some of a class. With no registrar, the rest would not be scored.
    AND (
        $has_registrar
        OR EXISTS (FROM enrolments_held) OR EXISTS (FROM roles_held) OR EXISTS (FROM known)
    )
