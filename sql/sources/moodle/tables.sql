-- What is read of Moodle's tables, under Moodle's names: nothing else is ever selected.
-- An export must have the NOT NULL columns. A table that a site does not give stays empty.
CREATE OR REPLACE TEMP TABLE moodle_user (
    id VARCHAR NOT NULL, deleted BIGINT, timecreated BIGINT,
    idnumber VARCHAR, username VARCHAR, email VARCHAR, -- Read only where needed: see MATCHABLE.
    userid VARCHAR -- The hashed id in an MDL_PROJ_USER extract.
);
CREATE OR REPLACE TEMP TABLE moodle_course (
    id VARCHAR NOT NULL, shortname VARCHAR, idnumber VARCHAR, startdate BIGINT, enddate BIGINT
);

CREATE OR REPLACE TEMP TABLE moodle_role (id BIGINT NOT NULL, archetype VARCHAR);
CREATE OR REPLACE TEMP TABLE moodle_context (
    id BIGINT NOT NULL, contextlevel BIGINT NOT NULL, instanceid VARCHAR NOT NULL
);
CREATE OR REPLACE TEMP TABLE moodle_role_assignments (
    id BIGINT, roleid BIGINT NOT NULL, contextid BIGINT NOT NULL, userid VARCHAR NOT NULL,
    timemodified BIGINT
);
CREATE OR REPLACE TEMP TABLE moodle_enrol (
    id BIGINT NOT NULL, courseid VARCHAR NOT NULL, enrol VARCHAR, status BIGINT, customint1 BIGINT,
    timemodified BIGINT
);
CREATE OR REPLACE TEMP TABLE moodle_user_enrolments (
    id BIGINT NOT NULL, enrolid BIGINT NOT NULL, userid VARCHAR NOT NULL, status BIGINT,
    timestart BIGINT, timeend BIGINT, timecreated BIGINT, timemodified BIGINT
);

CREATE OR REPLACE TEMP TABLE moodle_assign (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, duedate BIGINT NOT NULL, grade DOUBLE,
    timemodified BIGINT
);
CREATE OR REPLACE TEMP TABLE moodle_assign_user_flags (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, extensionduedate BIGINT
);
CREATE OR REPLACE TEMP TABLE moodle_assign_overrides (
    id BIGINT, assignid BIGINT NOT NULL, userid VARCHAR, groupid BIGINT, sortorder BIGINT,
    duedate BIGINT
);
CREATE OR REPLACE TEMP TABLE moodle_assign_submission (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, status VARCHAR NOT NULL,
    timemodified BIGINT NOT NULL
);
CREATE OR REPLACE TEMP TABLE moodle_assign_grades (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, grade DOUBLE,
    timemodified BIGINT NOT NULL
);

CREATE OR REPLACE TEMP TABLE moodle_quiz (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, timeclose BIGINT NOT NULL, grade DOUBLE,
    timemodified BIGINT
);
CREATE OR REPLACE TEMP TABLE moodle_quiz_overrides (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR, groupid BIGINT, timeclose BIGINT
);
CREATE OR REPLACE TEMP TABLE moodle_quiz_attempts (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR NOT NULL, state VARCHAR NOT NULL,
    preview BIGINT, timefinish BIGINT NOT NULL
);
CREATE OR REPLACE TEMP TABLE moodle_quiz_grades (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR NOT NULL, grade DOUBLE,
    timemodified BIGINT NOT NULL
);
CREATE OR REPLACE TEMP TABLE moodle_groups_members (
    id BIGINT, groupid BIGINT NOT NULL, userid VARCHAR NOT NULL, timeadded BIGINT
);

CREATE OR REPLACE TEMP TABLE moodle_grade_items (
    id BIGINT NOT NULL, courseid VARCHAR, itemtype VARCHAR NOT NULL, itemmodule VARCHAR,
    iteminstance BIGINT, itemnumber BIGINT, calculation VARCHAR, grademin DOUBLE,
    grademax DOUBLE NOT NULL
);
CREATE OR REPLACE TEMP TABLE moodle_grade_grades (
    id BIGINT, itemid BIGINT NOT NULL, userid VARCHAR NOT NULL, finalgrade DOUBLE,
    timemodified BIGINT
);
CREATE OR REPLACE TEMP TABLE moodle_grade_grades_history (
    id BIGINT, action BIGINT, itemid BIGINT NOT NULL, userid VARCHAR NOT NULL, rawgrade DOUBLE,
    rawgrademax DOUBLE, finalgrade DOUBLE, timemodified BIGINT
);

DROP TABLE IF EXISTS part_rows;
