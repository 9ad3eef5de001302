-- One row per course, account and second in which student's roles were given or taken.
-- Takes: student_roles, roster_events.
SELECT
    course,
    account,
    occurred_at AS moment,
    sum((object_id IN (FROM student_roles))::INTEGER * if(event_name = 'role_assigned', 1, -1))
        AS step
FROM roster_events
WHERE event_name IN ('role_assigned', 'role_unassigned')
GROUP BY ALL
