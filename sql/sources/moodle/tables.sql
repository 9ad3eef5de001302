-- One row per column that is read from Moodle's tables, the log apart. It runs in an empty database.
-- Nothing else is ever selected. An export must have the columns that are NOT NULL here.
-- The other queries take each table as moodle_NAME.

-- One row per assignment.
CREATE TABLE assign (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, duedate BIGINT NOT NULL, cutoffdate BIGINT, grade DOUBLE,
    nosubmissions BIGINT, teamsubmission BIGINT, teamsubmissiongroupingid BIGINT,
    requireallteammemberssubmit BIGINT, preventsubmissionnotingroup BIGINT, blindmarking BIGINT,
    markingworkflow BIGINT, timemodified BIGINT, name VARCHAR
);

-- One row per marked attempt at an assignment.
CREATE TABLE assign_grades (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, grade DOUBLE,
    timemodified BIGINT NOT NULL
);

-- One row per override of an assignment's dates, for a user or a group.
CREATE TABLE assign_overrides (
    id BIGINT, assignid BIGINT NOT NULL, userid VARCHAR, groupid BIGINT, sortorder BIGINT,
    duedate BIGINT
);

-- One row per attempt at an assignment. A team's attempt has user 0 and the team's group.
CREATE TABLE assign_submission (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, groupid BIGINT,
    status VARCHAR NOT NULL, timemodified BIGINT NOT NULL
);

-- One row per assignment and user who has an extension or a marking state.
CREATE TABLE assign_user_flags (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, extensionduedate BIGINT
);

-- One row per place in which a role can be held.
CREATE TABLE context (
    id BIGINT NOT NULL, contextlevel BIGINT NOT NULL, instanceid VARCHAR NOT NULL,
    path VARCHAR -- The ids of the contexts above it, and its own: /1/11/121.
);

-- One row per course.
CREATE TABLE course (
    id VARCHAR NOT NULL, shortname VARCHAR, idnumber VARCHAR, startdate BIGINT, enddate BIGINT,
    relativedatesmode BIGINT, timecreated BIGINT, fullname VARCHAR
);

-- One row per activity on a course's page.
CREATE TABLE course_modules (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, module BIGINT NOT NULL, instance BIGINT NOT NULL,
    section BIGINT, groupingid BIGINT, visible BIGINT, deletioninprogress BIGINT,
    availability VARCHAR -- Its access restrictions, as JSON.
);

-- One row per section of a course's page. A subsection belongs to the activity that itemid names.
CREATE TABLE course_sections (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, availability VARCHAR, component VARCHAR, itemid BIGINT
);

-- One row per enrolment method of a course.
CREATE TABLE enrol (
    id BIGINT NOT NULL, courseid VARCHAR NOT NULL, enrol VARCHAR, status BIGINT, customint1 BIGINT,
    timemodified BIGINT
);

-- One row per gradebook item and user.
CREATE TABLE grade_grades (
    id BIGINT, itemid BIGINT NOT NULL, userid VARCHAR NOT NULL, finalgrade DOUBLE,
    timemodified BIGINT,
    hidden BIGINT, -- As in grade_items.
    excluded BIGINT -- 0, or the time at which the student was excused.
);

-- One row per change to a row of grade_grades. Action 1 inserts it, 2 updates it and 3 deletes it.
CREATE TABLE grade_grades_history (
    id BIGINT, action BIGINT, itemid BIGINT NOT NULL, userid VARCHAR NOT NULL, rawgrade DOUBLE,
    rawgrademax DOUBLE, finalgrade DOUBLE, hidden BIGINT, timemodified BIGINT
);

-- One row per column of a gradebook.
CREATE TABLE grade_items (
    id BIGINT NOT NULL, courseid VARCHAR, itemtype VARCHAR NOT NULL, itemmodule VARCHAR,
    iteminstance BIGINT, itemnumber BIGINT, calculation VARCHAR, grademin DOUBLE,
    grademax DOUBLE NOT NULL, timemodified BIGINT, itemname VARCHAR,
    hidden BIGINT -- 0 for shown, 1 for hidden, or the time until which it is hidden.
);

-- One row per change to the row `oldid` of grade_items.
CREATE TABLE grade_items_history (
    id BIGINT, oldid BIGINT NOT NULL, hidden BIGINT, timemodified BIGINT
);

-- One row per grouping and group in it.
CREATE TABLE groupings_groups (
    id BIGINT, groupingid BIGINT NOT NULL, groupid BIGINT NOT NULL
);

-- One row per group. One that is not for participation is never a team.
CREATE TABLE "groups" (
    id BIGINT NOT NULL, courseid VARCHAR NOT NULL, participation BIGINT
);

-- One row per group and member.
CREATE TABLE groups_members (
    id BIGINT, groupid BIGINT NOT NULL, userid VARCHAR NOT NULL, timeadded BIGINT
);

-- One row per kind of activity, such as assign or quiz.
CREATE TABLE modules (id BIGINT NOT NULL, name VARCHAR NOT NULL);

-- One row per quiz.
CREATE TABLE quiz (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, duedate BIGINT, timeclose BIGINT NOT NULL,
    grade DOUBLE, timemodified BIGINT, name VARCHAR
);

-- One row per attempt at a quiz.
CREATE TABLE quiz_attempts (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR NOT NULL, state VARCHAR NOT NULL,
    preview BIGINT, timefinish BIGINT NOT NULL
);

-- One row per quiz and user who has a mark.
CREATE TABLE quiz_grades (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR NOT NULL, grade DOUBLE,
    timemodified BIGINT NOT NULL
);

-- One row per override of a quiz's dates, for a user or a group.
CREATE TABLE quiz_overrides (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR, groupid BIGINT, duedate BIGINT,
    timeclose BIGINT
);

-- One row per role.
CREATE TABLE role (id BIGINT NOT NULL, archetype VARCHAR);

-- One row per role that a user holds in a context.
CREATE TABLE role_assignments (
    id BIGINT, roleid BIGINT NOT NULL, contextid BIGINT NOT NULL, userid VARCHAR NOT NULL,
    timemodified BIGINT
);

-- One row per account.
CREATE TABLE "user" (
    id VARCHAR NOT NULL, deleted BIGINT, suspended BIGINT, auth VARCHAR, timecreated BIGINT,
    timemodified BIGINT,
    idnumber VARCHAR, username VARCHAR, email VARCHAR, -- Read only where needed: see MATCHABLE.
    userid VARCHAR -- The hashed id in an MDL_PROJ_USER extract.
);

-- One row per user and enrolment method.
CREATE TABLE user_enrolments (
    id BIGINT NOT NULL, enrolid BIGINT NOT NULL, userid VARCHAR NOT NULL, status BIGINT,
    timestart BIGINT, timeend BIGINT, timecreated BIGINT, timemodified BIGINT
);

SELECT table_name, column_name, data_type, NOT is_nullable AS required
FROM duckdb_columns()
WHERE NOT internal
ORDER BY table_name, column_index;
