-- One row per gradebook item and user.
CREATE OR REPLACE TEMP TABLE moodle_grade_grades (
    id BIGINT, itemid BIGINT NOT NULL, userid VARCHAR NOT NULL, finalgrade DOUBLE,
    timemodified BIGINT
);
