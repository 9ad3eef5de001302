CREATE TABLE event_counts (source VARCHAR, lms_course_id VARCHAR, week DATE, outcome VARCHAR, events BIGINT);
ALTER TABLE first_activity ADD COLUMN with_activity INTEGER DEFAULT 0;
