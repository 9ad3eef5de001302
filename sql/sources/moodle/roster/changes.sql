-- One row per change, not yet in history, in whether a user is an active student of a course: one
-- who has both a live enrolment and a student's role there. A user may have several of each.
-- Takes: timeline, stored_states, first_roles, roster_time, enrolments_held, roles_held, suspensions, $roster_is_whole, $has_registrar.
WITH dated AS (
    SELECT course, account, moment, enrolled
    FROM timeline
    LEFT JOIN stored_states USING (course, account)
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
    FROM stored_states
    ANTI JOIN dated USING (course, account)
    LEFT JOIN (
        SELECT course, account, arg_max(enrolled, moment) AS enrolled_now FROM timeline GROUP BY ALL
    ) USING (course, account)
    LEFT JOIN first_roles USING (course, account)
    CROSS JOIN roster_time
    WHERE ($roster_is_whole OR was_suspended) AND was_enrolled != coalesce(enrolled_now, false)
        -- An export speaks only for the courses in it.
        AND course IN (SELECT course FROM enrolments_held UNION SELECT course FROM roles_held)
)
SELECT
    course AS lms_course_id, account AS lms_user_id, moment AS changed_at, enrolled,
    NOT enrolled AND (suspended_at <= moment) IS TRUE AS suspended
FROM (FROM dated UNION ALL FROM undated)
LEFT JOIN suspensions USING (account)
WHERE course != '1'
    -- The log alone may name only some of a class. With no registrar, the rest would not be scored.
    AND (
        $has_registrar
        OR EXISTS (FROM enrolments_held) OR EXISTS (FROM roles_held) OR EXISTS (FROM stored_states)
    )
