-- One row per enrolment method of a course.
CREATE OR REPLACE TEMP TABLE moodle_enrol (
    id BIGINT NOT NULL, courseid VARCHAR NOT NULL, enrol VARCHAR, status BIGINT, customint1 BIGINT,
    timemodified BIGINT
);
