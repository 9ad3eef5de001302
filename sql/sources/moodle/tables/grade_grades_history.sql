-- One row per change to a row of grade_grades. Action 1 inserts it, 2 updates it and 3 deletes it.
CREATE OR REPLACE TEMP TABLE moodle_grade_grades_history (
    id BIGINT, action BIGINT, itemid BIGINT NOT NULL, userid VARCHAR NOT NULL, rawgrade DOUBLE,
    rawgrademax DOUBLE, finalgrade DOUBLE, hidden BIGINT, timemodified BIGINT
);
