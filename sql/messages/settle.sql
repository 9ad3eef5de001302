-- Brings messages into line with the outbox, whose `deliveries` are those from $since on.
-- A waiting message that the outbox has lost may have gone. One that only the outbox has was undone by a restore.
-- Takes: deliveries, choices, $since.
UPDATE published.messages AS stored
SET state = deliveries.state
FROM deliveries
WHERE stored.as_of = deliveries.as_of AND stored.student_id = deliveries.student_id AND NOT replayed
    AND stored.state <> deliveries.state;

UPDATE published.messages
SET state = 'uncertain'
WHERE as_of >= $since AND state IN ('ready', 'deferred')
    AND (as_of, student_id) NOT IN (SELECT (as_of, student_id) FROM deliveries);

INSERT INTO published.messages BY NAME
SELECT *, false AS replayed
FROM deliveries
ANTI JOIN published.messages USING (as_of, student_id)
ANTI JOIN pruned_courses USING (course_id)
WHERE state IN ('sent', 'uncertain');

INSERT INTO published.message_choices BY NAME
FROM choices ANTI JOIN published.message_choices USING (student_id, made_at);
