-- One row per column of a gradebook.
CREATE OR REPLACE TEMP TABLE moodle_grade_items (
    id BIGINT NOT NULL, courseid VARCHAR, itemtype VARCHAR NOT NULL, itemmodule VARCHAR,
    iteminstance BIGINT, itemnumber BIGINT, calculation VARCHAR, grademin DOUBLE,
    grademax DOUBLE NOT NULL, timemodified BIGINT,
    hidden BIGINT -- 0 for shown, 1 for hidden, or the time until which it is hidden.
);
