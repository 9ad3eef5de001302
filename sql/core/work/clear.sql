-- Clears the work of the courses in `redone`.
-- Takes: redone.
DELETE FROM assessments WHERE course_id IN (FROM redone);
DELETE FROM submissions WHERE course_id IN (FROM redone);
DELETE FROM titles WHERE course_id IN (FROM redone) AND assessment_id IS NOT NULL;
DELETE FROM marks WHERE course_id IN (FROM redone);
