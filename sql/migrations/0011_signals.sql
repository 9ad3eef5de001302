CREATE TABLE source_signals (source VARCHAR, signal VARCHAR);
CREATE TABLE signal_days (course_id VARCHAR, student_id VARCHAR, signal VARCHAR, date DATE, events INTEGER);
