-- One row per override of an assignment's dates, for a user or a group.
CREATE OR REPLACE TEMP TABLE moodle_assign_overrides (
    id BIGINT, assignid BIGINT NOT NULL, userid VARCHAR, groupid BIGINT, sortorder BIGINT,
    duedate BIGINT
);
