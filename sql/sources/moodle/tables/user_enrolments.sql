-- One row per user and enrolment method.
CREATE OR REPLACE TEMP TABLE moodle_user_enrolments (
    id BIGINT NOT NULL, enrolid BIGINT NOT NULL, userid VARCHAR NOT NULL, status BIGINT,
    timestart BIGINT, timeend BIGINT, timecreated BIGINT, timemodified BIGINT
);
