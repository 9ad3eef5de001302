-- Empties the tables that are otherwise built again only in part.
DELETE FROM enrolments;
DELETE FROM daily_activity;
DELETE FROM signal_days;
DELETE FROM event_counts;
DELETE FROM assessments;
DELETE FROM submissions;
DELETE FROM marks;
DELETE FROM titles;
DELETE FROM course_days;
DELETE FROM first_activity;
DELETE FROM fact_digests WHERE course_id <> '';
