-- One row per change to the row `oldid` of grade_items.
CREATE OR REPLACE TEMP TABLE moodle_grade_items_history (
    id BIGINT, oldid BIGINT NOT NULL, hidden BIGINT, timemodified BIGINT
);
