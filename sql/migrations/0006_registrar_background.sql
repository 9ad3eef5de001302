-- What a registrar can say of a student's programme and earlier study.
ALTER TABLE history.records ADD COLUMN programme VARCHAR;
ALTER TABLE history.records ADD COLUMN faculty VARCHAR;
ALTER TABLE history.records ADD COLUMN prior_gpa DOUBLE;
ALTER TABLE enrolments ADD COLUMN programme VARCHAR;
ALTER TABLE enrolments ADD COLUMN faculty VARCHAR;
ALTER TABLE enrolments ADD COLUMN prior_gpa DOUBLE;
