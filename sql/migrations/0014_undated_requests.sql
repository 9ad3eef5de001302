CREATE TABLE undated_requests (student_id VARCHAR, place VARCHAR, number INTEGER);
