ALTER TABLE enrolments ADD COLUMN unenrolled_on DATE;
