-- The events of one read, before they have ids.
CREATE OR REPLACE TEMP TABLE read_events AS
SELECT file, row, problem, lms_course_id, lms_user_id, occurred_at, event_name, kind, object_id, clicks, staff_only, NULL::VARCHAR AS key
FROM staged.events
LIMIT 0
