ALTER TABLE history.titles ADD COLUMN seen_on DATE;
CREATE TABLE titles (course_id VARCHAR, assessment_id VARCHAR, known_from DATE, known_until DATE, title VARCHAR);
ALTER TABLE published.courses ADD COLUMN title VARCHAR;
ALTER TABLE published.deadlines ADD COLUMN title VARCHAR;
