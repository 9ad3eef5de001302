-- Whether the log shows that submissions must have changed from $synced_at to $until: a student
-- handed work in, or a deadline went by in a class that was at work.
-- Takes: canvas_pieces, $source, $synced_at, $until.
WITH later AS (
    SELECT lms_course_id, event_name, occurred_at
    FROM (FROM history.events UNION ALL BY NAME FROM staged.events)
    WHERE source = $source AND occurred_at BETWEEN $synced_at AND $until AND kind IN ('quiz', 'assignment')
)
SELECT
    EXISTS (FROM later WHERE ends_with(event_name, 'submissions.create') OR ends_with(event_name, 'submissions_api.create'))
    OR EXISTS (FROM canvas_pieces SEMI JOIN later USING (lms_course_id) WHERE class_required AND class_due BETWEEN $synced_at AND $until)
