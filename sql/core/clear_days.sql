-- Clears the students' days from $since on, and all those of the courses in `redone`.
-- Takes: redone, $since.
DELETE FROM daily_activity WHERE date >= $since;
DELETE FROM daily_activity USING redone WHERE daily_activity.course_id = redone.course_id;
DELETE FROM signal_days WHERE date >= $since OR course_id IN (FROM redone);
