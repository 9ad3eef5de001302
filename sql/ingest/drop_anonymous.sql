-- The row goes whole: its id and its second would point to its user as well as their id would.
-- So does the completion that the same request logs.
DELETE FROM staged.events AS completion
USING (FROM staged.events WHERE anonymous) AS answer
WHERE completion.event_name = 'course_module_completion_updated' AND completion.problem IS NULL
    AND completion.source = answer.source AND completion.lms_user_id = answer.lms_user_id
    AND completion.occurred_at - answer.occurred_at BETWEEN -5 AND 5;

DELETE FROM staged.events WHERE anonymous AND problem IS NULL;
