-- One row per marked attempt at an assignment.
CREATE OR REPLACE TEMP TABLE moodle_assign_grades (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, grade DOUBLE,
    timemodified BIGINT NOT NULL
);
