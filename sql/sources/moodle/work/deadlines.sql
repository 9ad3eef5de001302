-- One row per piece of work, for its class and for each student with terms of their own, and per
-- moment at which those terms took shape. The last row is today's state.
-- Takes: pieces, exceptions, stored_deadlines, access, $newest.
WITH moments AS (
    SELECT assessment_id, NULL AS lms_user_id, edited AS moment FROM pieces
    UNION
    SELECT assessment_id, lms_user_id, likely_time FROM exceptions
    UNION
    -- A student whose exception was removed follows the class again.
    SELECT assessment_id, lms_user_id, edited
    FROM stored_deadlines
    JOIN pieces USING (lms_course_id, assessment_id)
),
terms AS (
    SELECT
        moments.*,
        arg_min_null(value, rank) FILTER (field = 'due') AS own_due,
        arg_min(value, rank) FILTER (field = 'closes') AS own_closes,
        coalesce(max(value) FILTER (field = 'delay'), 0) AS delay,
        bool_or(value = 1) FILTER (field = 'access') AS own_access,
        max(own_time) FILTER (field = 'access') AS access_from,
        count(*) FILTER (field = 'excused') > 0 AS is_excused,
        max(own_time) AS own_time
    FROM moments
    LEFT JOIN exceptions
        ON exceptions.assessment_id = moments.assessment_id
        AND exceptions.lms_user_id = moments.lms_user_id AND likely_time <= moment
    GROUP BY moments.assessment_id, moments.lms_user_id, moment
)
SELECT
    lms_course_id,
    assessment_id,
    lms_user_id,
    kind,
    moment,
    moment = max(moment) OVER (PARTITION BY assessment_id, lms_user_id) AS is_today,
    own_time IS NULL AND moment > greatest($newest, edited) AS is_still_to_come,
    greatest(own_time, edited) AS changed_at,
    -- A quiz with no due date is due when it closes.
    coalesce(
        nullif(coalesce(own_due, class_due + delay), 0), nullif(coalesce(own_closes, class_closes), 0)
    ) AS due_at,
    if(lms_user_id IS NULL, cut_off, NULL) AS closes_at,
    is_certain,
    -- Someone who joins a group after its deadline was never set its work.
    if(is_certain, true, NULL) AND coalesce(own_access, has_access, true) AND NOT is_excused
        AND (access_from > due_at) IS NOT TRUE AS required
FROM terms
JOIN pieces USING (assessment_id)
LEFT JOIN (SELECT assessment_id, has_access FROM access WHERE lms_user_id IS NULL) USING (assessment_id)
