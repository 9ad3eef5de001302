-- The events of one read, before they have ids. is_absent is true where a register says so.
CREATE OR REPLACE TEMP TABLE read_events AS
SELECT file, row, problem, lms_course_id, lms_user_id, occurred_at, event_name, kind, object_id, clicks, staff_only,
    NULL::VARCHAR AS key, NULL::BOOLEAN AS is_absent
FROM staged.events
LIMIT 0
