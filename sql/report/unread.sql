-- One row per caseload and fault in the contacts that the last run read.
-- Takes: $last_run.
SELECT caseload, message FROM outreach_unread WHERE as_of = $last_run ORDER BY ALL;
