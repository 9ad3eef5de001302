-- Moodle's work was read without its restrictions, and its marks without their hiding.
ALTER TABLE history.assessments ADD COLUMN required BOOLEAN DEFAULT true;
ALTER TABLE assessments ADD COLUMN required BOOLEAN DEFAULT true;
ALTER TABLE history.marks ADD COLUMN release_known BOOLEAN DEFAULT true;
ALTER TABLE marks ADD COLUMN release_known BOOLEAN DEFAULT true;
UPDATE history.assessments SET required = NULL WHERE regexp_matches(assessment_id, '^(assign|quiz|item):');
UPDATE history.marks SET release_known = false WHERE regexp_matches(assessment_id, '^(assign|quiz|item):');

ALTER TABLE history.lms_enrolments ADD COLUMN suspended BOOLEAN DEFAULT false;
ALTER TABLE enrolments ADD COLUMN is_suspended BOOLEAN DEFAULT false;
ALTER TABLE published.student_scores ADD COLUMN work_due INTEGER;
ALTER TABLE published.student_scores ADD COLUMN work_missed INTEGER;

-- Real anonymous answers go, and blind-marked work stays. The table is written afresh, as DuckDB
-- keeps deleted rows in their blocks.
CREATE TABLE history.events_kept AS
SELECT * EXCLUDE (anonymous) REPLACE (if(event_name = 'section_viewed', 'home', kind) AS kind)
FROM history.events
WHERE anonymous IS NOT TRUE OR kind = 'assignment';
DROP TABLE history.events;
ALTER TABLE history.events_kept RENAME TO events;
DELETE FROM lms_days WHERE exclusion = 'anonymous';
