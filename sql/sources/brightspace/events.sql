-- One row per row of `visits`: a day on which a browser opened the course, or a half hour in the app.
-- Takes: visits, {time}.
SELECT
    file, row, problem, event_digest(row_key) AS event_id, OrgUnitId AS lms_course_id,
    'user:' || UserId AS lms_user_id, {time} AS occurred_at, 'course_accessed' AS event_name, 'other' AS kind
FROM visits
