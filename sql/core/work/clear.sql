-- Clears the work of the courses in `redone`.
-- Takes: redone.
DELETE FROM assessments WHERE course_id IN (FROM redone);
DELETE FROM submissions WHERE course_id IN (FROM redone);
DELETE FROM marks WHERE course_id IN (FROM redone);
