-- One row per grouping and group in it.
CREATE OR REPLACE TEMP TABLE moodle_groupings_groups (
    id BIGINT, groupingid BIGINT NOT NULL, groupid BIGINT NOT NULL
);
