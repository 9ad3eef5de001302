-- One row per course.
CREATE OR REPLACE TEMP TABLE moodle_course (
    id VARCHAR NOT NULL, shortname VARCHAR, idnumber VARCHAR, startdate BIGINT, enddate BIGINT,
    relativedatesmode BIGINT, timecreated BIGINT
);
