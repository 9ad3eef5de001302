CREATE TABLE history.reads (source VARCHAR, read_after BIGINT, newest_event BIGINT, ids_reused BOOLEAN);
CREATE TABLE people (student_id VARCHAR, person_id VARCHAR, position INTEGER);
CREATE TABLE former_ids (former_course_id VARCHAR, former_student_id VARCHAR, course_id VARCHAR, student_id VARCHAR);
CREATE TABLE holds (course_id VARCHAR, check_name VARCHAR, since DATE, message VARCHAR);

ALTER TABLE history.lms_users ADD COLUMN read_after BIGINT DEFAULT 0;
ALTER TABLE history.lms_courses ADD COLUMN read_after BIGINT DEFAULT 0;
ALTER TABLE history.lms_courses ADD COLUMN last_read BIGINT DEFAULT 0;
ALTER TABLE history.lms_links ADD COLUMN read_after BIGINT DEFAULT 0;
ALTER TABLE history.records ADD COLUMN marked_withdrawn BOOLEAN;
ALTER TABLE history.extracts ADD COLUMN file VARCHAR;
ALTER TABLE published.courses ADD COLUMN closed_on DATE;
ALTER TABLE forgotten ADD COLUMN from_read BIGINT;
ALTER TABLE forgotten ADD COLUMN to_read BIGINT;

-- Nothing says when these rows were read. Their own times come nearest, but must precede the next read.
CREATE TEMP TABLE newest AS SELECT source, max(occurred_at) AS newest FROM history.events GROUP BY source;
CREATE OR REPLACE TABLE history.lms_enrolments AS
SELECT lms_enrolments.*, least(coalesce(changed_at, 0), coalesce(newest, 0)) AS read_after FROM history.lms_enrolments LEFT JOIN newest USING (source);
CREATE OR REPLACE TABLE history.assessments AS
SELECT assessments.*, least(coalesce(known_at, 0), coalesce(newest, 0)) AS read_after FROM history.assessments LEFT JOIN newest USING (source);
CREATE OR REPLACE TABLE history.submissions AS
SELECT submissions.*, least(coalesce(submitted_at, 0), coalesce(newest, 0)) AS read_after FROM history.submissions LEFT JOIN newest USING (source);
CREATE OR REPLACE TABLE history.marks AS
SELECT marks.*, least(coalesce(known_at, 0), coalesce(newest, 0)) AS read_after FROM history.marks LEFT JOIN newest USING (source);
DROP TABLE newest;

-- The next run builds these again.
CREATE OR REPLACE TABLE lms_days AS SELECT *, epoch(date)::BIGINT AS first_at FROM lms_days;
CREATE OR REPLACE TABLE accounts AS
SELECT *, 0 AS from_read, 253402214400 AS to_read, DATE '9999-12-31' AS known_until FROM accounts;
CREATE OR REPLACE TABLE course_links AS
SELECT
    *, 0 AS from_read, 253402214400 AS to_read, DATE '0001-01-01' AS from_day, DATE '9999-12-31' AS to_day,
    0 AS arrival, false AS is_replaced, false AS may_be_copy
FROM course_links;
ALTER TABLE courses ADD COLUMN opened_on DATE;
ALTER TABLE courses ADD COLUMN closed_on DATE;
