-- One row per request in `log`, a file of web_logs. `origin` is one row with the file's name.
-- The URL can hold typed text, so only a page's number is taken from it.
-- Takes: log, origin.
WITH parsed AS (
    SELECT
        log.* RENAME (problem AS ragged),
        file,
        TRY_CAST(id AS UUID)::UHUGEINT AS uuid,
        cell_integer(user_id) AS actor,
        cell_integer(course_id) AS course,
        cell_integer(real_user_id) AS real_user,
        cell_text(web_application_controller) AS controller,
        cell_text(web_application_action) AS deed,
        -- Canvas's own spelling is read many times faster than one that may have any offset.
        CASE
            WHEN ends_with(timestamp::VARCHAR, 'Z') THEN epoch_ms(TRY_CAST(timestamp AS TIMESTAMP)) // 1000
            ELSE cell_seconds(timestamp, 'UTC')
        END AS occurred_at
    FROM log, origin
    WHERE action IS DISTINCT FROM 'D'
)
SELECT
    file,
    row,
    CASE
        WHEN ragged IS NOT NULL THEN ragged::VARCHAR
        WHEN occurred_at IS NULL THEN 'timestamp is not an ISO time'
        WHEN cell_unreadable(user_id, actor) THEN 'user_id is not a whole number'
        WHEN cell_unreadable(course_id, course) THEN 'course_id is not a whole number'
        WHEN cell_unreadable(real_user_id, real_user) THEN 'real_user_id is not a whole number'
    END AS problem,
    coalesce(
        (xor(uuid, uuid >> 64) & 4611686018427387903::UHUGEINT)::BIGINT + 4611686018427387904,
        event_digest(cell_text(id))
    ) AS event_id,
    course::VARCHAR AS lms_course_id,
    actor::VARCHAR AS lms_user_id,
    occurred_at,
    -- As tasks/settings/canvas_requests.py names them. With no action, the commonest show in the URL.
    CASE
        WHEN deed = 'ping' THEN deed
        WHEN controller || deed IS NOT NULL THEN controller || '.' || deed
        WHEN contains(url::VARCHAR, '/activity_stream/summary') THEN 'courses.activity_stream_summary'
        WHEN regexp_matches(url::VARCHAR, '^/api/v1/courses/\d+/ping') THEN 'ping'
    END AS event_name,
    CASE
        WHEN controller = 'courses' AND deed = 'show' THEN 'home'
        WHEN cell_integer(quiz_id) IS NOT NULL OR starts_with(controller, 'quiz') THEN 'quiz'
        WHEN cell_integer(discussion_id) IS NOT NULL OR starts_with(controller, 'discussion') THEN 'forum'
        WHEN cell_integer(assignment_id) IS NOT NULL OR starts_with(controller, 'assignments')
            OR starts_with(controller, 'submissions') THEN 'assignment'
        WHEN starts_with(controller, 'file') OR starts_with(controller, 'wiki_pages')
            OR starts_with(controller, 'context_module') OR controller = 'external_tools' THEN 'content'
        ELSE 'other'
    END AS kind,
    coalesce(
        cell_integer(quiz_id), cell_integer(discussion_id), cell_integer(assignment_id),
        CASE WHEN kind = 'content' THEN coalesce(
            cell_integer(nullif(regexp_extract(url::VARCHAR, '/(?:files|items)/(\d+)', 1), '')),
            (md5_number_lower(split_part(url::VARCHAR, '?', 1)) % 64)::BIGINT
        ) END
    ) AS object_id,
    coalesce(real_user <> actor, false) AS impersonated
FROM parsed
