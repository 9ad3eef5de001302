-- One row per gradebook item and user.
CREATE OR REPLACE TEMP TABLE moodle_grade_grades (
    id BIGINT, itemid BIGINT NOT NULL, userid VARCHAR NOT NULL, finalgrade DOUBLE,
    timemodified BIGINT,
    hidden BIGINT, -- As in grade_items.
    excluded BIGINT -- 0, or the time at which the student was excused.
);
